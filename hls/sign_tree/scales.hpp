// The sums of the balance check, kept beside the twig.
#ifndef FALCON_SIGN_TREE_SCALES_HPP
#define FALCON_SIGN_TREE_SCALES_HPP

#include <cstdint>

#include "stages/sign/balance.hpp"
#include "stages/sign/trials.hpp"

namespace falcon {
namespace sign {
namespace tree {

class Scales {
 public:
  Balance sums() const { return sums_; }

  // Weighs the real part of a pair when it `is_complete`, and the imaginary part in the next cycle.
  // `re_z` and `im_z` are the accepted proposals.
  void run(bool is_complete, int32_t re_z, int32_t im_z, CentrePair fine, Binary64 leaf) {
#pragma HLS INLINE
    const int32_t deviation = has_im_ ? im_deviation_ : deviation_of(re_z, fine.re.fraction);
    const Balance term = balance_term(deviation, has_im_ ? im_leaf_ : leaf_digits(leaf));
    if (is_complete || has_im_) sums_ = sums_ + term;
    has_im_ = is_complete;
    im_deviation_ = deviation_of(im_z, fine.im.fraction);
    im_leaf_ = leaf_digits(leaf);
  }

 private:
  Balance sums_ = {0, 0};
  int32_t im_deviation_ = 0;
  uint32_t im_leaf_ = 0;
  bool has_im_ = false;
};

}  // namespace tree
}  // namespace sign
}  // namespace falcon

#endif  // FALCON_SIGN_TREE_SCALES_HPP
