"""Random C++ on memory: pointers, arrays of structs, narrow counters, initialisers, shared
functions, pragmas and bursts. A program is a few passages, each of one kind, that feed one hash."""

import random

from kernel_bench import SIGNATURE

INTEGERS = ["uint8_t", "uint16_t", "uint32_t", "uint64_t", "int8_t", "int16_t", "int32_t"]


def pragma(text):
    return f"\n#pragma HLS {text}\n"


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick, self.between = self.random.choice, self.random.randint
        self.prefix, self.names = f"m{seed}", 0
        self.globals = []

    def name(self):
        self.names += 1
        return f"{self.prefix}_{self.names}"

    def value(self):
        return self.pick([f"(h >> {self.between(0, 40)})", f"(n * {self.between(1, 999)}U + 7)"])

    def index(self, length):
        """A constant or a variable, below `length`."""
        power = 1 << length.bit_length() - 1
        variable = f"(int)({self.value()} % {power})"
        return self.pick(
            [str(self.between(0, length - 1)), variable, f"({length - 1} - {variable})"]
        )

    def mix(self, value):
        return f"h = h * 33 + (uint64_t)({value});\n"

    def array(self, shape, element=None, storages=("ram", "registers", "banks", "rom")):
        """Declares and fills one. Returns its name, its type, whether it is writable, and that."""
        name, element, storage = self.name(), element or self.pick(INTEGERS), self.pick(storages)
        declared = f"{element} {name}" + "".join(f"[{length}]" for length in shape)
        if storage == "rom":
            count = shape[0] * (shape[1:] or [1])[0]
            values = ", ".join(str(self.between(0, 127)) for _ in range(count))
            return name, f"const {element}", False, f"static const {declared} = {{{values}}};\n"
        text = f"{'' if storage == 'registers' else 'static '}{declared};"
        cut = self.pick(["type=cyclic factor=2", "type=complete"])
        dim = self.between(1, len(shape))
        options = {"registers": "type=complete dim=0", "banks": f"{cut} dim={dim}"}
        if storage in options:
            text += pragma(f"ARRAY_PARTITION variable={name} {options[storage]}")
        text += self.each(name, shape, "{} = (h >> 3) + n + 37 * i + 5 * j;")
        return name, element, True, text

    def each(self, name, shape, statement):
        rows, columns = (*shape, 1)[:2]
        element = f"{name}[i]" + "[j]" * (len(shape) - 1)
        loops = f"for (uint32_t i = 0; i < {rows}; ++i) for (uint32_t j = 0; j < {columns}; ++j)"
        return f"{loops} {statement.format(element)}\n"

    def use(self, place, is_writable, name, shape):
        text = self.mix(place)
        if is_writable and self.pick([True, False]):
            text += f"{place} = {self.value()};\n" + self.each(name, shape, self.mix("{}"))
        return text

    def negative_offset(self):
        shape = [self.between(2, 4)] * self.between(0, 1) + [self.pick([4, 6, 8, 16])]
        name, element, is_writable, text = self.array(shape)
        row = name + "".join(f"[{self.index(length)}]" for length in shape[:-1])
        back, length = self.between(1, 2), shape[-1]
        start, step = self.pick(
            [
                (f"&{row}[{back} + {self.index(length - back)}]", f"-{back}"),
                (f"{row} + {length}", f"-1 - {self.index(length)}"),
                (f"{row} + {length - 1}", f"-{self.index(length)}"),
                (f"{row} + 2", f"{self.index(4)} - 2"),
            ]
        )
        place = self.pick([f"p[{step}]", f"*(p + ({step}))"])
        return f"{text}{element}* p = {start};\n" + self.use(place, is_writable, name, shape)

    def structs(self):
        kind, name, count = self.name(), self.name(), self.pick([3, 4, 8])
        a, b, c = (self.pick(INTEGERS) for _ in "abc")
        self.globals.append(f"struct {kind} {{ {a} a; {b} b[4]; {c} c[4]; }};")
        text = self.pick(
            [
                f"static {kind} {name}[{count}];",
                f"{kind} {name}[{count}];" + pragma(f"ARRAY_PARTITION variable={name} dim=0"),
            ]
        )
        fill = f"{name}[i].a = h + i; {name}[i].b[j] = n + i * 9 + j; {name}[i].c[j] = h + j;"
        text += f"for (int i = 0; i < {count}; ++i) for (int j = 0; j < 4; ++j) {{ {fill} }}\n"
        text += f"{kind}* p = &{name}[1 + {self.index(count - 1)}];\n"
        text += self.pick(["", "p[-1] = *p;", f"(p->b + 4)[-1 - {self.index(4)}] = 3;"])
        places = ["p[-1].a", f"(p - 1)->b[{self.index(4)}]", f"(&p->c[1 + {self.index(3)}])[-1]"]
        return text + "".join(map(self.mix, [*places, "p->b[3]", "p->c[0]"]))

    def flat_pointer(self):
        shape = [self.between(2, 5), self.pick([2, 3, 4, 8])]
        name, element, is_writable, text = self.array(shape)
        count = shape[0] * shape[1]
        text += f"{element}* p = &{name}[0][0];\n"
        text += f"for (int i = 0; i < {count}; ++i) {self.mix('p[i]')}"
        return text + self.use(f"p[{self.index(count)}]", is_writable, name, shape)

    def initialiser(self):
        name, element, count = self.name(), self.pick(INTEGERS), self.pick([2, 4, 8, 16])
        given = (self.pick([f"({element}){self.value()}", "5"]) for _ in range(self.between(0, 2)))
        text = f"{element} {name}[{count}] = {{{', '.join(given)}}};"
        text += self.mix(f"{name}[0] ^ {name}[1] ^ {name}[{count - 1}]")
        return text + self.mix(f'"0123456789abcdef"[n & 15] + "ACGT"[{self.index(4)}]')

    def global_value(self):
        name, function = self.name(), self.name()
        qualifier = self.pick(["constexpr"] * 3 + ["inline"])
        self.globals += [
            f"{qualifier} uint32_t {function}(int bits) {{ return (1U << bits) - 1; }}",
            f"static const uint32_t {name} = {function}({self.between(3, 20)});",
        ]
        return self.mix(f"(h + 1) & {name}")

    def bare_loop(self):
        hint = pragma(self.pick(["UNROLL", "PIPELINE", "PIPELINE off", "LOOP_TRIPCOUNT max=9"]))
        body = self.pick(["x = x * 3 + 1;", "if (x & 2) x += 5; else x ^= n;", "{ x += 9; }"])
        loop = self.pick(
            [
                f"for (int i = 0; i < {self.between(2, 6)}; ++i){hint}{body}",
                f"int i = 3; while (i-- > 0){hint}{body}",
                f"int i = 0; do{hint}{body} while (++i < 3);",
            ]
        )
        return f"uint16_t x = h;\n{loop}\n" + self.mix("x")

    def chosen_pointer(self):
        (a, _, _, first), (b, _, _, second) = (self.array([8], "uint16_t", ["ram"]) for _ in "ab")
        text = f"{first}h += 11;\n{second}uint16_t* p = {a};\n"
        before, inside = self.pick(
            [
                (f"if (n & 1) p = {b};", ""),
                ("", f"p = i == n % 8 ? {a} : {b};"),
                ("", f"if (i == n % 8) p = {b};"),
            ]
        )
        return text + f"{before} for (uint32_t i = 0; i < 8; ++i) {{ {inside} {self.mix('p[i]')} }}"

    def callee(self):
        function, element = self.name(), self.pick(INTEGERS)
        at, writes = self.between(-2, 1), self.pick([True, False])
        self.globals.append(
            f"static uint64_t {function}({element}* p, int count) {{{pragma('INLINE off')}"
            f"uint64_t sum = p[{at}];\nfor (int i = 0; i < 6; ++i) {{{pragma('UNROLL')}"
            f"if (i < count) sum = 3 * sum + p[i];\n}}\n"
            f"{f'p[count - 1] = sum; p[{at}] += 1;' * writes} return sum; }}"
        )
        text = self.pick(["", pragma(f"ALLOCATION function instances={function} limit=1")])
        storage = [self.pick(["registers", "registers", "ram"])]
        for _ in range(self.between(1, 3)):
            start, count = max(-at, 0) + self.between(0, 2), self.between(2, 6)
            name, _, _, declared = self.array([start + count], element, storage)
            text += declared + self.mix(f"{function}({name} + {start}, {count})")
            text += self.each(name, [start + count], self.mix("{}"))
        return text

    def narrow_counter(self):
        kind, top = self.pick([("uint8_t", 256), ("int8_t", 128), ("uint16_t", 256)])
        first, hint = top - self.between(1, 40), self.pick(["", "", pragma("PIPELINE II=1")])
        at = "130 + at" if kind == "int8_t" else "at"
        trips = self.pick(["n", "n % 32", "8"])
        ring, _, _, declared = self.array([256], "uint32_t", ["ram"])
        counted = f"{kind} at = {first}; for (uint32_t i = 0; i < {trips}; ++i, ++at)"
        return self.pick(
            [
                f"{counted} {{{hint} h ^= source[{at}]; }}",
                f"{counted} {{{hint} sink[{at}] = i + n; }}",
                f"{declared}{counted} {{{hint} h ^= {ring}[(uint8_t)at]; }}",
                f"uint32_t k = 0; for (uint8_t i = {first}; i != (uint8_t)n; ++i) sink[k++] = i;",
                f"for (uint8_t i = n % 4; i < (uint8_t)n; ++i) {{{hint} sink[i] = source[i]; }}",
            ]
        )

    def partial_copy(self):
        size = self.between(1, 6)
        to, start = self.between(0, 8 - size), self.between(0, 8 - size)
        shape = self.pick(["uint64_t w[1] = {h}", "uint32_t w[2] = {n, ~n}", "uint16_t w[4] = {1}"])
        return (
            f"{shape}; uint64_t x = ~h, y;\n"
            f"__builtin_memcpy((uint8_t*)w + {to}, (uint8_t*)&x + {start}, {size});\n"
            + self.pick(["", f"__builtin_memset((uint8_t*)w + {start}, 0xA5, {size});"])
            + "__builtin_memcpy(&y, w, 8);"
            + self.mix("y")
        )

    def union(self):
        kind, small, large = self.name(), *self.pick([(8, 32), (16, 32), (8, 16), (32, 8)])
        fields = f"struct {{ uint{small}_t a; uint{large}_t b; }} f;"
        members = [fields, "uint8_t bytes[8];", "uint32_t words[2];"]
        self.random.shuffle(members)
        self.globals.append(f"union {kind} {{ {' '.join(members)} }};")
        text = f"{kind} u; u.words[0] = h; u.words[1] = ~n; u.bytes[{self.between(0, 7)}] = n;"
        return text + f"{kind} v = u;" + self.mix("v.words[0] + v.words[1] + v.f.b")


KINDS = [
    Writer.negative_offset,
    Writer.structs,
    Writer.flat_pointer,
    Writer.initialiser,
    Writer.global_value,
    Writer.bare_loop,
    Writer.chosen_pointer,
    Writer.callee,
    Writer.narrow_counter,
    Writer.partial_copy,
    Writer.union,
]


def program(seed):
    """Every kind leads in turn, and every other round of them stands alone."""
    writer = Writer(seed)
    others = writer.random.sample(KINDS, seed // len(KINDS) % 2)
    kinds = [KINDS[seed % len(KINDS)], *others]
    body = "".join(f"{{  // {kind.__name__}\n{kind(writer)}\n}}\n" for kind in kinds)
    head = f"uint64_t {writer.prefix}{SIGNATURE} {{{pragma('INLINE off')}uint64_t h = source[n];"
    return "\n".join([*writer.globals, head, body, "return h;\n}\n"])
