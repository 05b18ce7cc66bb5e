// The part of CUDA C++ that the kernels use, for g++. threads.cpp has what takes a whole warp.
// No standard header is included, as that would double the time to compile each kernel.

#define __global__
#define __device__
#define __forceinline__ inline
#define __launch_bounds__(threads)
// The section is poisoned before each block. g++ ignores it inside a template.
#define __shared__ static __attribute__((section("shared")))

struct dim3 { unsigned x, y, z; };
struct alignas(8) int2 { int x, y; };
struct alignas(8) float2 { float x, y; };
struct alignas(16) uint4 { unsigned x, y, z, w; };

#pragma GCC visibility push(default)
extern dim3 threadIdx, blockIdx, blockDim;
void __syncthreads();
void __syncwarp();
unsigned __ballot_sync(unsigned mask, bool vote);
double shuffle(unsigned mask, double value, int flip);
void mma(const unsigned* a, const unsigned* b, float* c);
bool run(const dim3* shape, void (*thread)(), char* shared, char* shared_end);

extern "C" {
double sqrt(double), fmin(double, double), fmax(double, double);
float sqrtf(float), fabsf(float), nextafterf(float, float);
float fminf(float, float), fmaxf(float, float);
}
#pragma GCC visibility pop

template <class T> T __shfl_xor_sync(unsigned mask, T value, int flip) {
    return shuffle(mask, value, flip);
}
inline bool __any_sync(unsigned mask, bool vote) { return __ballot_sync(mask, vote); }
inline bool __all_sync(unsigned mask, bool vote) { return __ballot_sync(mask, vote) == mask; }
inline void atomicAdd(int* to, int value) { *to += value; }  // threads take turns

template <class T> T __ldg(const T* at) { return *at; }
template <class T> T min(T a, T b) { return a < b ? a : b; }
template <class T> T max(T a, T b) { return a > b ? a : b; }
inline bool isnan(double x) { return x != x; }
inline float rsqrtf(float x) { return 1 / sqrtf(x); }
inline int __ffs(int bits) { return __builtin_ffs(bits); }
inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
inline int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
inline float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
inline double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }
inline float __double2float_ru(double x) { return float(x) < x ? nextafterf(x, 1 / 0.f) : x; }
inline float __double2float_rd(double x) { return -__double2float_ru(-x); }

// PTX instructions, with their operands in the order of the PTX ISA.
using f16 = _Float16;
inline void cvt_rn_f16_f32(f16& d, float a) { d = a; }
inline void cvt_f32_f16(float& d, f16 a) { d = a; }
inline void cvt_rn_f16x2_f32(unsigned& d, float upper, float lower) {
    f16 both[] = {f16(lower), f16(upper)};
    d = __builtin_bit_cast(unsigned, both);
}
inline void sqrt_approx_ftz_f32(float& d, float a) { d = sqrtf(a); }
inline void mma_sync_aligned_m16n8k16_row_col_f32_f16_f16_f32(
    float& d0, float& d1, float& d2, float& d3, unsigned a0, unsigned a1, unsigned a2, unsigned a3,
    unsigned b0, unsigned b1, float c0, float c1, float c2, float c3
) {
    unsigned a[] = {a0, a1, a2, a3}, b[] = {b0, b1};
    float c[] = {c0, c1, c2, c3};
    mma(a, b, c);
    d0 = c[0], d1 = c[1], d2 = c[2], d3 = c[3];
}

// What kernels.py calls. As on a card, a launch is given the address of each argument.
extern __attribute__((weak, visibility("hidden"))) char __start_shared[], __stop_shared[];

template <class... A> const char* parameters(void (*)(A...)) { return __PRETTY_FUNCTION__; }

template <class... A> void call(void (*kernel)(A...), void** next) {
    struct Call { Call(void (*kernel)(A...), A... arguments) { kernel(arguments...); } };
    Call{kernel, *(A*)*next++...};  // braces fix the order
}

#define EXPORTED extern "C" __attribute__((visibility("default")))
#define EXPORT(kernel) \
    EXPORTED const char* parameters_##kernel() { return parameters(kernel); } \
    EXPORTED bool launch_##kernel(const dim3* shape, void** given) { \
        static void** arguments; \
        arguments = given; \
        return run(shape, [] { call(kernel, arguments); }, __start_shared, __stop_shared); \
    }
