#include "answer.h"

__global__ void fill(int* x) { x[threadIdx.x] = kAnswer; }

int answer() { return kAnswer; }
