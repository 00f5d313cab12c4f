// Included ahead of Verilator's runtime, so that the text of a $fatal reaches the caller.
#ifndef HLSFLOW_SIMULATE_MESSAGES_HPP
#define HLSFLOW_SIMULATE_MESSAGES_HPP

int capture_message(const char* format, ...);
#define VL_PRINTF capture_message

#endif  // HLSFLOW_SIMULATE_MESSAGES_HPP
