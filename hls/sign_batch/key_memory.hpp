// The expanded key, of which each tile has a copy. It has kMaxPoints places for each level of the
// tree, for the leaves and for each basis polynomial; scripts/tables/batch_steps.py orders them.
#ifndef FALCON_SIGN_BATCH_KEY_MEMORY_HPP
#define FALCON_SIGN_BATCH_KEY_MEMORY_HPP

#include <cstdint>

#include "generated/batch_steps.hpp"
#include "sign_batch/config.hpp"
#include "stages/sign/key_loader.hpp"

namespace falcon {
namespace sign {
namespace batch {

constexpr uint32_t kKeyRows = 8 * kMaxPoints;
// Under ARRAY_PARTITION cyclic factor=2.
using TileKey = Complex[2 * kKeyRows];

// Returns whether the key is sound.
inline bool load_key(const Beat* expanded_key, Degree degree, TileKey keys[kTiles]) {
#pragma HLS INLINE off
  const uint32_t beats = basis_beats(degree) + tree_beats(degree);
  TreeOrder order(degree);
  bool sound = true;
load_key:
  for (uint32_t i = 0; i < beats; ++i) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=3584 max=7680
    const Beat beat = expanded_key[i];
    const BasisBeat in_basis = basis_beat(i, degree);
    uint32_t row = kBasisPlace / 2 + in_basis.row;
    bool is_whole = false;
    bool is_second = in_basis.is_imaginary;
    if (i >= basis_beats(degree)) {
      const TreeBeat in_tree = order.next();
      const uint32_t twig_place = in_tree.in_second_half ? kLeafPlace : kTwigPlace;
      row = in_tree.in_twig ? (twig_place | in_tree.twig) / 2 : in_tree.row;
      is_whole = in_tree.in_twig;
      is_second = in_tree.in_twig ? in_tree.twig % 2 != 0 : in_tree.in_second_half;
      sound &= is_sound(in_tree, beat, degree);
    }
  key_copies:
    for (int tile = 0; tile < kTiles; ++tile) {
#pragma HLS UNROLL
      store_key_beat(keys[tile], row % kKeyRows, is_whole, is_second, beat);
    }
  }
  return sound;
}

}  // namespace batch
}  // namespace sign
}  // namespace falcon

#endif  // FALCON_SIGN_BATCH_KEY_MEMORY_HPP
