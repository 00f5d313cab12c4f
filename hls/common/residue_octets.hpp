// Moves eight adjacent coefficients at once to or from the mod-q engine's memory, whatever its
// lanes: they are two rows, one row, or a part of one.
#ifndef FALCON_COMMON_RESIDUE_OCTETS_HPP
#define FALCON_COMMON_RESIDUE_OCTETS_HPP

#include <cstdint>

#include "common/ntt_memory.hpp"

namespace falcon {

constexpr int kOctet = 8;

// Coefficients 8 * `index` and on, of the polynomial in `slot`.
struct OctetPlace {
  uint32_t slot;
  uint32_t index;
  Degree degree;

  template <int Lanes>
  constexpr RowPlace row_with(uint32_t member) const {
    return place_of<Lanes>(slot, (index * kOctet | member) / Lanes, degree);
  }
};

template <int Lanes, typename Memory>
void read_octet(Memory memory, OctetPlace place, Residue octet[kOctet]) {
#pragma HLS INLINE
  Residue first[Lanes];
  Residue last[Lanes];
#pragma HLS ARRAY_PARTITION variable=first type=complete
#pragma HLS ARRAY_PARTITION variable=last type=complete
  read_rows<Lanes>(memory, place.row_with<Lanes>(0), place.row_with<Lanes>(kOctet - 1), first,
                   last);
read_octet_members:
  for (int i = 0; i < kOctet; ++i) {
#pragma HLS UNROLL
    const uint32_t lane = (place.index * kOctet | i) % Lanes;
    octet[i] = select(i < Lanes, first[lane], last[lane]);
  }
}

template <int Lanes, typename Memory>
void write_octet(Memory memory, OctetPlace place, const Residue octet[kOctet]) {
#pragma HLS INLINE
  const RowPlace first = place.row_with<Lanes>(0);
  const RowPlace last = place.row_with<Lanes>(kOctet - 1);
  const uint32_t first_word = place.index * kOctet % Lanes / 4;
write_octet_banks:
  for (int bank = 0; bank < 2; ++bank) {
#pragma HLS UNROLL
  write_octet_words:
    for (uint32_t word = 0; word < Lanes / 4; ++word) {
#pragma HLS UNROLL
      const bool in_first_row = first.bank == (bank == 1);
      const bool takes_low_half = Lanes < kOctet ? in_first_row : word % 2 == 0;
      if (Lanes < kOctet || (in_first_row && word / 2 == first_word / 2)) {
        memory[bank][word][in_first_row ? first.address : last.address] =
            takes_low_half ? pack_residues(octet, 0) : pack_residues(octet, 4);
      }
    }
  }
}

}  // namespace falcon

#endif  // FALCON_COMMON_RESIDUE_OCTETS_HPP
