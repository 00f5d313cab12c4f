"""Programs of Csmith, the random C generator of Yang, Chen, Eide and Regehr, as kernels.

Its globals have initialisers, which no RAM has, so the whole program becomes one struct.
"""

import re
import subprocess
import tempfile

from kernel_bench import SIGNATURE

OPTIONS = (
    "--lang-cpp --concise --no-argc --no-divs --no-volatiles --no-consts --max-funcs 3"
    " --max-block-depth 2 --max-block-size 3 --max-expr-complexity 4 --max-array-dim 2"
    " --max-array-len-per-dim 4 --max-pointer-depth 1 --max-struct-fields 4"
)
# In place of Csmith's guarded arithmetic, which divides.
WRAPPING = {
    "add": "(uint64_t)a + b",
    "sub": "(uint64_t)a - b",
    "mul": "(uint64_t)a * b",
    "mod": "a & b",
    "lshift": "(uint64_t)a << (b & 7)",
    "rshift": "a >> (b & 7)",
    "unary_minus": "0 - (uint64_t)a",
}
HELPERS = "".join(
    f"template <typename T> static T {name}(T a, T b = 0) {{ return (T)({formula}); }}\n"
    for name, formula in WRAPPING.items()
)

# In place of the null pointer, which the flow refuses.
SOMEWHERE = "struct Somewhere { template <typename T> operator T*() { static T it; return &it; } };"
KIND = re.compile(r"^#pragma pack.*|^(?:struct|union) \w+ \{[^}]*\};", re.MULTILINE)


def _generate(seed):
    options = OPTIONS.split() + ["--no-pointers"] * (seed % 3 != 0)
    with tempfile.TemporaryDirectory() as folder:  # it leaves a file where it runs
        command = ["csmith", "--seed", str(seed), *options]
        return subprocess.check_output(command, text=True, cwd=folder)


def program(seed):
    members, main = _generate(seed).split("int main")
    members = re.sub(r"#include .*|static long __undefined;|static .* func_\d+\(.*\);", "", members)
    members = re.sub(r"safe_(\w+?)_func_(u?int\d+_t)\w*", r"\1<\2>", members)
    members = re.sub(r"\bstatic ", "", members)
    members = re.sub(
        r"^ +(?:struct |union )?\w+ \**(l_\d+)\[.*;$",
        r"\g<0>\n#pragma HLS ARRAY_PARTITION variable=\1 dim=0",
        members,
        flags=re.MULTILINE,
    )
    kinds = "\n".join([SOMEWHERE, *KIND.findall(members)])
    members = KIND.sub("", members).replace("NULL", "Somewhere()")
    stirred = "".join(f"{name} ^= n;" for name in re.findall(r"^\w+ (g_\d+) =", members, re.M))
    checksum = main[main.index("func_1();") + len("func_1();") : main.index("platform_main_end")]
    checksum = re.sub(r"transparent_crc\((.*?), .*", r"h = h * 33 + \1;", checksum)
    checksum = re.sub(r"if \(print_hash_value\).*", "", checksum)
    return f"""
#pragma clang diagnostic ignored "-Wc++11-narrowing"
namespace in_c{seed} {{
{kinds}
struct Program {{
{HELPERS}{members}
uint64_t run(uint32_t n) {{ uint64_t h = 0; int i, j; {stirred} func_1(); {checksum} return h; }}
}};
}}
uint64_t c{seed}{SIGNATURE} {{
#pragma HLS INLINE off
in_c{seed}::Program program;
#pragma HLS ARRAY_PARTITION variable=program dim=0
return program.run(n);
}}
"""
