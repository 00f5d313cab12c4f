// Loads an expanded key from the reference's layout: b00, b01, b10, b11, then the tree in preorder.
// There a polynomial is its real parts and then its imaginary parts, so a beat is half of two
// points.
#ifndef FALCON_STAGES_SIGN_KEY_LOADER_HPP
#define FALCON_STAGES_SIGN_KEY_LOADER_HPP

#include <cstdint>

#include "common/interface.hpp"
#include "stages/sign/memories.hpp"
#include "stages/sign/trials.hpp"

namespace falcon {
namespace sign {

constexpr uint32_t basis_beats(Degree degree) { return 2 * degree.n(); }
constexpr uint32_t tree_beats(Degree degree) {
  return degree.is_1024 ? 11 * 1024 / 2 : 10 * 512 / 2;
}

inline void store_parts(Complex points[], uint32_t row, bool imaginary, Beat beat) {
#pragma HLS INLINE
  if (imaginary) {
    points[2 * row].im = {beat.low};
    points[2 * row + 1].im = {beat.high};
  } else {
    points[2 * row].re = {beat.low};
    points[2 * row + 1].re = {beat.high};
  }
}

// Each loader does nothing unless `wanted`. It is called regardless, to overlap its neighbours.
inline void load_basis(const Beat* key, Degree degree, bool wanted, Complex basis[kKeyPoints]) {
#pragma HLS INLINE off
  const uint32_t beats = wanted ? basis_beats(degree) : 0;
load_basis:
  for (uint32_t i = 0; i < beats; ++i) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=0 max=2048
    const uint32_t part = (degree.is_1024 ? i / 256 : i / 128) % 8;
    const uint32_t row = degree.is_1024 ? i % 256 : i % 128;
    store_parts(basis, part / 2 * (kMaxPoints / 2) + row, part % 2 != 0, key[i]);
  }
}

// The exponent of the lowest set bit, for a count from 1 to 1023.
inline uint32_t trailing_zeros(uint32_t count) {
  const uint32_t lowest = count & ~(count - 1) & 0x3FFU;
  return ((lowest & 0x2AAU) != 0 ? 1U : 0U) | ((lowest & 0x0CCU) != 0 ? 2U : 0U) |
         ((lowest & 0x0F0U) != 0 ? 4U : 0U) | ((lowest & 0x300U) != 0 ? 8U : 0U);
}

// Returns whether every leaf that it loaded is a width that the sampler allows.
inline bool load_tree(const Beat* key, Degree degree, bool wanted, Complex tree[kKeyPoints],
                      Twig twigs[kMaxTwigs]) {
#pragma HLS INLINE off
  const uint32_t beats = wanted ? tree_beats(degree) : 0;
  const Beat* first = key + basis_beats(degree);
  bool sound = true;
  // A node has `size` beats, a twig two. It starts at the place of its first twig.
  uint16_t size = degree.n() / 2;
  uint16_t beat_in_node = 0;
  uint16_t twig = 0;
  bool in_twig = false;
load_tree:
  for (uint32_t i = 0; i < beats; ++i) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=0 max=5632
    const Beat beat = first[i];
    const uint32_t half_size = size % 1024 / 2;
    const bool in_second_half = (beat_in_node & half_size) != 0;
    if (!in_twig) {
      const uint32_t row = twig / 2 | (beat_in_node & ~half_size);
      store_parts(tree, trailing_zeros(half_size) * (kMaxPoints / 2) + row % (kMaxPoints / 2),
                  in_second_half, beat);
    } else if (!in_second_half) {
      twigs[twig % kMaxTwigs].l10 = {{beat.low}, {beat.high}};
    } else {
      twigs[twig % kMaxTwigs].lower_inverse_sigma = {beat.low};
      twigs[twig % kMaxTwigs].upper_inverse_sigma = {beat.high};
    }
    const bool are_widths =
        is_sampler_width({beat.low}, degree) && is_sampler_width({beat.high}, degree);
    sound = sound && (are_widths || !in_twig || !in_second_half);

    // After a twig comes the largest node that starts with the next twig; after a node, its child.
    const uint32_t next_twig = (twig + 1U) % 1024;
    const uint32_t next_size = in_twig ? next_twig & ~uint32_t{twig} : half_size;
    const bool ends = (beat_in_node + 1U) % 1024 == size % 1024;
    twig = ends && in_twig ? next_twig : twig;
    in_twig = ends ? next_size == 1 : in_twig;
    size = ends ? (next_size == 1 ? 2 : next_size) : size;
    beat_in_node = ends ? 0 : (beat_in_node + 1U) % 512;
  }
  return sound;
}

}  // namespace sign
}  // namespace falcon

#endif  // FALCON_STAGES_SIGN_KEY_LOADER_HPP
