// A leaf of the LDL tree becomes the inverse of the width that the sampler gets there.
#ifndef FALCON_STAGES_KEY_LEAF_HPP
#define FALCON_STAGES_KEY_LEAF_HPP

#include <cstdint>

#include "common/binary64_divide.hpp"

namespace falcon {
namespace keys {

// 1 / sigma, as the reference rounds it. Sigma is 165.736617183 and 168.388571447 (specification,
// table 3.3).
constexpr uint64_t kInverseSigma512 = 0x3F78B6C2DE64C7CAU;
constexpr uint64_t kInverseSigma1024 = 0x3F78531EF6311AE3U;

template <bool InPipeline>
Binary64 inverse_width(Binary64 leaf, const Binary64& inverse_sigma) {
#pragma HLS INLINE
  return square_root<InPipeline>(leaf) * inverse_sigma;
}

}  // namespace keys
}  // namespace falcon

#endif  // FALCON_STAGES_KEY_LEAF_HPP
