// Hands a value from one iteration of a pipelined loop to the one `Length` later, which gives the
// logic between them that many cycles.
#ifndef FALCON_COMMON_DELAY_LINE_HPP
#define FALCON_COMMON_DELAY_LINE_HPP

namespace falcon {

// Nested members, not an array: every compiler makes registers of them without a pragma.
template <typename Value, int Length>
class DelayLine {
 public:
  void fill(const Value& value) {
#pragma HLS INLINE
    newest_ = value;
    older_.fill(value);
  }

  // Once in every iteration.
  void push(const Value& value) {
#pragma HLS INLINE
    older_.push(newest_);
    newest_ = value;
  }

  Value oldest() const {
#pragma HLS INLINE
    return older_.oldest();
  }

 private:
  Value newest_;
  DelayLine<Value, Length - 1> older_;
};

template <typename Value>
class DelayLine<Value, 1> {
 public:
  void fill(const Value& value) {
#pragma HLS INLINE
    value_ = value;
  }

  void push(const Value& value) {
#pragma HLS INLINE
    value_ = value;
  }

  Value oldest() const {
#pragma HLS INLINE
    return value_;
  }

 private:
  Value value_;
};

}  // namespace falcon

#endif  // FALCON_COMMON_DELAY_LINE_HPP
