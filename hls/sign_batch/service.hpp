// What happens to one wave while the tiles work on the other: slot by slot, its signatures are
// closed, checked and written, and the next items take their places.
#ifndef FALCON_SIGN_BATCH_SERVICE_HPP
#define FALCON_SIGN_BATCH_SERVICE_HPP

#include <cstdint>

#include "common/fft.hpp"
#include "sign_batch/closing.hpp"
#include "stages/sign/digest.hpp"
#include "stages/sign/encoder.hpp"
#include "stages/sign/job.hpp"

namespace falcon {
namespace sign {
namespace batch {

// A count of jobs reaches kMaxBatchItems, and so has one bit more than a job's index.
constexpr int kCountBits = 17;
static_assert(kMaxBatchItems >> kCountBits == 0, "a full batch must be counted");

struct Request {
  uint32_t message_len;
  uint32_t entropy_len;
  uint32_t jobs;
  uint8_t format;
  Degree degree;
  bool is_batch;
  bool scrubs;
};

struct Books {
  uint32_t opened;  // jobs
  uint32_t reported;
  Status common;    // unless kOk, all further jobs are refused with it
  Check failed;     // with kCoreFault, which also ends the jobs in flight
  uint32_t result;  // of the last job that ended

  Outcome refusal() const { return {common, 0, false, failed}; }

  void lose_track() {
#pragma HLS INLINE
    failed = common == kCoreFault ? failed : Check::kBooks;
    common = kCoreFault;
  }
};

// The job in a slot. The balance cannot see a flip in it, which would move what is read and
// written.
struct Ticket {
  Item item;
  uint16_t index;
  uint8_t attempt;
  bool parity;

  bool own_parity() const {
#pragma HLS INLINE
    const uint32_t folded = (item.message_offset ^ item.message_len) ^
                            (item.extra_offset ^ item.extra_len) ^ (uint32_t{index} << 8 | attempt);
    return odd_parity(wrap<16>(folded ^ folded >> 16));
  }
};

// A slot whose signature has been measured, or that is empty.
struct Vacated {
  Slot slot;
  bool is_usable;
  bool is_filled;
  Measures measures;
  Balance sums;
};

struct Wave {
  SlotSet slots;
  bool side;
  bool holds_basis;  // the first tile's first two threads do, in place of samples
  bool are_keyed;    // its generators
};

struct Refilled {
  Books books;
  bool is_filled;
};

using Packed = uint32_t[Packing<uint32_t>::kWords];

// These two run side by side, so each is called even if only the other has work.
inline uint32_t pack_job(const uint64_t nonce[kNonceWords], int16_t s2[kMaxN], Degree degree,
                         bool fixed_width, bool wanted, Packed packed) {
#pragma HLS INLINE off
  return pack_signature<0>(nonce, s2, degree, fixed_width, wanted, packed);
}

inline void open_job(bool wanted, Hashing hashing, Ticket ticket, Slot slot, Degree degree,
                     const Beat* message, const Beat* entropy, PointBanks points[kTiles],
                     GeneratorKeys generators, Ledger ledgers[kTiles]) {
#pragma HLS INLINE off
#pragma HLS ALLOCATION function limit=1 instances=shake256<kChunkBufferBeats,DigestSink,false,false>
  static uint64_t nonce[kNonceWords];
  static SpongeSlice parked[kTurnSteps];
  static uint16_t point[kMaxN];
#pragma HLS ARRAY_PARTITION variable=point type=cyclic factor=4
  if (!wanted) return;
  ledgers[tile_of(slot)][slot.thread % kThreads] = {0, 0};
  hash_job<kChunkBufferBeats, Squeezing, false>(
      hashing, kWholeMessage, message, entropy, ticket.item, ticket.attempt, degree, nonce, parked,
      point, generators, first_dword(tile_of(slot), slot.thread));
deal_point:
  for (uint32_t quad = 0; quad < degree.n() / 4; ++quad) {
#pragma HLS PIPELINE II=1
#pragma HLS LOOP_TRIPCOUNT min=128 max=256
    write_quad(points, slot, quad, degree,
               {point[4 * quad], point[4 * quad + 1], point[4 * quad + 2], point[4 * quad + 3]});
  }
}

inline void report(Books& books, const Request& request, uint32_t index, Outcome outcome,
                   Beat* results) {
#pragma HLS INLINE
  books.result = result_of(outcome);
  books.reported = wrap<kCountBits>(books.reported + 1);
  if (request.is_batch) results[index] = {books.result, 0};
}

// Ends the slot's job and opens the next. A job that must try again keeps its slot.
inline Refilled refill_slot(Vacated vacated, bool side, bool are_keyed, Books books,
                            Request request, const Beat* message, const Beat* entropy,
                            Beat* signature, const Beat* items, Beat* results, int16_t s2[kMaxN],
                            PointBanks points[kTiles], GeneratorKeys generators,
                            Ledger ledgers[kTiles]) {
#pragma HLS INLINE off
  static Ticket tickets[2 * kSlots];
  static uint64_t nonce[kNonceWords];
  static Packed packed;
#pragma HLS BIND_STORAGE variable=tickets type=ram_s2p impl=bram
#pragma HLS ARRAY_PARTITION variable=packed type=cyclic factor=4
  if (!vacated.is_usable) return {books, false};
  const uint32_t place = 2 * number_of(vacated.slot) + (side ? 1 : 0);
  const Ticket old = tickets[place];
  Outcome outcome =
      checked_outcome(vacated.measures, vacated.sums, are_keyed, request.format, request.degree);
  if (books.common == kCoreFault) outcome = books.refusal();
  const bool has_job = vacated.is_filled && old.parity == old.own_parity();
  if (vacated.is_filled && !has_job) books.lose_track();
  const bool stays = has_job && outcome.tries_again && old.attempt + 1U < kMaxAttempts;
  const bool ends = has_job && !stays;
  if (ends && (outcome.status == kCoreFault || outcome.status == kBadExpandedKey)) {
    books.common = outcome.status;
    books.failed = outcome.check;
  }
  if (ends) read_nonce(entropy + old.item.extra_offset / kBeatBytes, nonce);

  Ticket ticket = {old.item, old.index, wrapped<uint8_t>(old.attempt + 1), false};
  bool is_filled = stays;
  if (!stays && books.opened < request.jobs) {
    ticket = {{0, request.message_len, 0, request.entropy_len},
              exactly<uint16_t>(books.opened),
              0,
              false};
    books.opened = within<kCountBits>(books.opened + 1);
    if (request.is_batch) ticket.item = item_from(items[ticket.index]);
    Outcome refusal = books.refusal();
    if (books.common == kOk) {
      refusal.status = check_item(ticket.item, request.message_len, request.entropy_len);
    }
    is_filled = refusal.status == kOk;
    if (!is_filled) report(books, request, ticket.index, refusal, results);
  }
  ticket.parity = ticket.own_parity();
  if (is_filled) tickets[place] = ticket;

  const bool opens = is_filled || (request.scrubs && number_of(vacated.slot) == 0);
  uint32_t words = 0;
  if (ends || opens) {
    words = pack_job(nonce, s2, request.degree, request.format == kConstantTime,
                     ends && outcome.len != 0, packed);
    open_job(opens, is_filled ? Hashing::kHash : Hashing::kScrub, ticket, vacated.slot,
             request.degree, message, entropy, points, generators, ledgers);
  }
  if (ends) {
    send_packed(packed, words, outcome.len, signature + old.index * kSlotBeats);
    report(books, request, old.index, outcome, results);
  }
  return {books, is_filled};
}

// The next slot's bit comes to the front, and `last` becomes that of the last slot.
inline SlotSet shifted(SlotSet slots, bool last) {
#pragma HLS INLINE
  SlotSet moved = {};
shift_slots:
  for (int tile = 0; tile + 1 < kTiles; ++tile) {
#pragma HLS UNROLL
    moved.of_tile[tile] = slots.of_tile[tile + 1];
  }
  moved.of_tile[kTiles - 1] =
      exactly<uint16_t>(slots.of_tile[0] >> 1 | (last ? 1U << (kThreads - 1) : 0));
  return moved;
}

struct Served {
  Books books;
  SlotSet slots;
  bool has_slots;
};

inline Served serve(Wave wave, Books books, Request request, const Beat* message,
                    const Beat* entropy, Beat* signature, const Beat* items, Beat* results,
                    ClosingMemory memory, int16_t s2[kMaxN], PointBanks points[kTiles],
                    GeneratorKeys generators, const SampleBanks sampled[kTiles],
                    Ledger ledgers[kTiles]) {
#pragma HLS INLINE off
  Served served = {books, {}, false};
  Vacated vacated = {};
  Slot slot = {0, 0};
serve_slots:
  for (uint32_t turn = 0; turn <= kSlots; turn = within<8>(turn + 1)) {
#pragma HLS PIPELINE off
    const bool is_filled = (wave.slots.of_tile[0] & 1) != 0;
    const uint8_t column = kSampleSteps + slot.thread % 2 * kColumnSteps;
    Routine routine = {0, is_filled ? kSampleSteps : uint8_t{0}};
    if (wave.holds_basis && slot.tile == 0 && slot.thread < 2) {
      routine = {column, exactly<uint8_t>(column + kColumnSteps)};
    }
    // These two overlap.
    transform(routine, slot, request.degree, sampled, memory);
    const Refilled refilled =
        refill_slot(vacated, wave.side, wave.are_keyed, served.books, request, message, entropy,
                    signature, items, results, s2, points, generators, ledgers);
    served = {refilled.books, shifted(served.slots, refilled.is_filled),
              served.has_slots || refilled.is_filled};
    wave.slots = shifted(wave.slots, false);
    vacated = {slot,
               slot.thread < threads_at(request.degree),
               is_filled,
               {},
               ledgers[tile_of(slot)][slot.thread % kThreads]};
    if (is_filled) vacated.measures = measure(slot, request.degree, points, memory, s2);
    const bool ends_row = tile_of(slot) == kTiles - 1;
    slot = {exactly<uint8_t>(ends_row ? 0 : tile_of(slot) + 1),
            exactly<uint8_t>(within<5>(slot.thread + (ends_row ? 1U : 0U)))};
  }
  return served;
}

}  // namespace batch
}  // namespace sign
}  // namespace falcon

#endif  // FALCON_SIGN_BATCH_SERVICE_HPP
