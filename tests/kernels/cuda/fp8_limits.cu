#include <c10/util/Float8_e4m3fn.h>

extern "C" __global__ void clamp_to_fp8(float* out, const float* x) {
  constexpr c10::Float8_e4m3fn most = std::numeric_limits<c10::Float8_e4m3fn>::max();
  out[threadIdx.x] = fmaxf(-most, fminf(x[threadIdx.x], most));
}
