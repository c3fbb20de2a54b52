// The geometry of one ray against an axis-aligned box.
#pragma once

#include <kernels/common.cuh>

namespace voxels {

template <typename T>
struct Vec3 {
  T x, y, z;

  __device__ Vec3 operator*(T scale) const { return {x * scale, y * scale, z * scale}; }
  __device__ Vec3 operator/(T scale) const { return {x / scale, y / scale, z / scale}; }
  __device__ T length() const { return sqrt(x * x + y * y + z * z); }
};

template <typename T>
struct Ray {
  Vec3<T> origin, direction;

  __device__ Vec3<T> at(T t) const {
    return {origin.x + t * direction.x, origin.y + t * direction.y, origin.z + t * direction.z};
  }

  // The same line, starting at time t, with a direction of unit length.
  __device__ Ray from(T t) const { return {at(t), direction / direction.length()}; }
};

template <typename T>
struct Rays {
  const Vec3<T>*origins, *directions;
  int64_t count;

  __device__ Ray<T> operator[](int64_t i) const { return {origins[i], directions[i]}; }
};

template <typename T>
struct Times {
  T enter, leave;
};

// When a ray is between two planes, given their coordinates and its own on that axis.
template <typename T>
__device__ Times<T> slab(T low, T high, T origin, T direction) {
  const T speed = direction == 0 ? T(1e-6) : direction;
  const T a = (low - origin) / speed, b = (high - origin) / speed;
  return {fmin(a, b), fmax(a, b)};
}

template <typename T>
__device__ Times<T> limited(Times<T> times, T near, T far) {
  return {fmax(fmin(times.enter, far), near), fmax(fmin(times.leave, far), near)};
}

template <typename T>
struct Box {
  Vec3<T> low, high;

  __device__ bool excludes(Vec3<T> p) const {
    return (p.x < low.x) | (p.y < low.y) | (p.z < low.z) | (p.x > high.x) | (p.y > high.y) |
           (p.z > high.z);
  }

  // A miss gives leave <= enter.
  __device__ Times<T> crossing(const Ray<T>& ray, T near, T far) const {
    const auto x = slab(low.x, high.x, ray.origin.x, ray.direction.x);
    const auto y = slab(low.y, high.y, ray.origin.y, ray.direction.y);
    const auto z = slab(low.z, high.z, ray.origin.z, ray.direction.z);
    const T enter = fmax(fmax(x.enter, y.enter), z.enter);
    return limited<T>({enter, fmin(fmin(x.leave, y.leave), z.leave)}, near, far);
  }
};

// A box whose corners are in device memory.
template <typename T>
struct Corners {
  const Vec3<T>*low, *high;

  __device__ Box<T> read() const { return {*low, *high}; }
};

// At least 1, even for a miss or NaN. It stays a float, since it may be beyond any integer.
template <typename T>
__device__ T count_samples(Vec3<T> direction, Times<T> times, T stepdist) {
  return fmax(ceil((times.leave - times.enter) * direction.length() / stepdist), T(1));
}

}  // namespace voxels
