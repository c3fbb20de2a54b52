// Stands in for math.h where the project has a lerp() of its own. From C++20 the standard header
// puts std::lerp into the global namespace, where the two clash, and which rounds differently.
#if defined(__cplusplus) && !defined(_GLIBCXX_INCLUDE_NEXT_C_HEADERS) && !defined(lerp)
#include <cmath>
namespace std {
void hatch_cuda_no_lerp();
}
#define lerp hatch_cuda_no_lerp
#include_next <math.h>
#undef lerp
#else
#include_next <math.h>
#endif
