// The step in progress and the two after it, which keeps their ROM out of a loop's recurrence.
#ifndef FALCON_STAGES_SIGN_STEP_QUEUE_HPP
#define FALCON_STAGES_SIGN_STEP_QUEUE_HPP

namespace falcon {
namespace sign {

template <typename Word>
struct StepQueue {
  Word current;
  Word next;
  Word fetched;

  // Once in every tick.
  void advance(bool step_ends, Word from_rom) {
#pragma HLS INLINE
    current = step_ends ? next : current;
    next = fetched;
    fetched = from_rom;
  }
};

}  // namespace sign
}  // namespace falcon

#endif  // FALCON_STAGES_SIGN_STEP_QUEUE_HPP
