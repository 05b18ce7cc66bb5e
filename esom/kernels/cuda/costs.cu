// Exact costs, and the half-precision operands whose product is a lower bound on them.
//
// The host defines the types Row and Weight, the flags ANGULAR, CENTRED and GAPS, and STEPS, the
// columns in sixteens. For angular distances rows and weights come with length 1 or 0.
//
// Vectors x and w are centred and scaled to suit half precision. With m = 1 where x is known, the
// score of a pair is built from one product for each part:
//
//   no gaps       |w|^2 - 2 x.w, which is the cost without |x|^2
//   euclidean     m.w^2 - 2 x.w
//   cosine        c sqrt(m.w^2) - x.w, at most 0 if the cosine is c or more
//   correlation   c sqrt(m.w^2 - (m.w)^2 / |m|^2) - x.w
//
// Each term is lowered by the most that rounding can add, so no pair within a limit is missed.

constexpr bool BY_COSINE = ANGULAR && GAPS;
constexpr int PARTS = 1 + GAPS + (GAPS && CENTRED);
constexpr int DEPTH = PARTS * STEPS;
constexpr float REACH = 128;  // of the scaled weights, whose squares must fit as well
constexpr float LARGEST_HALF = 65504;
// Two roundings to 11 bits and a sum in float32; then what underflow loses.
constexpr float ROUNDING = 0x1p-10f + 0x1p-15f + DEPTH * 0x1p-18f;
constexpr float UNDERFLOW = STEPS * 0x1p-19f;
#define INFINITE __int_as_float(0x7f800000)

// The four threads that share a vector in a tensor-core fragment also share its other work.
__device__ unsigned quad() { return 15u << (threadIdx.x & 28); }

__device__ double quad_sum(double value) {
    value += __shfl_xor_sync(quad(), value, 1);
    return value + __shfl_xor_sync(quad(), value, 2);
}

__device__ double exact_cost(const Row* row, const Weight* weights, int width) {
    double products = 0, squares = 0, plain = 0, count = 0;
#pragma unroll 4
    for (int k = threadIdx.x & 3; k < width; k += 4) {
        double x = row[k], w = weights[k];
        if (GAPS && isnan(x)) continue;
        double term = ANGULAR ? w : x - w;
        products += x * w, squares += term * term, plain += w, count += 1;
    }
    squares = quad_sum(squares);
    if (!ANGULAR) return squares;
    if (CENTRED) {
        plain = quad_sum(plain);
        squares = fmax(squares - plain * plain / quad_sum(count), squares * 1e-12);
    }
    return fmax(1 - quad_sum(products) / sqrt(fmax(squares, 1e-37)), 0.0);
}

extern "C" __global__ void measure(
    const Row* rows, const Weight* weights, const int* neurons, double* costs, int count, int width
) {
    long long row = (blockIdx.x * (long long)blockDim.x + threadIdx.x) / 4;
    if (row >= count) return;
    costs[row] = exact_cost(rows + row * width, weights + (long long)neurons[row] * width, width);
}

// `extent` is how far the weights stray from the centre.
__device__ double scale_for(double extent) {
    return BY_COSINE ? REACH : extent > 1e-150 ? REACH / extent : 1;
}

// The highest score that a pair of this cost can have; `norm` is the row's, from `encode`.
__device__ float limit_for(double cost, double norm, double scale) {
    if (BY_COSINE) return 2 * ROUNDING * REACH * REACH;
    return __double2float_ru((ANGULAR ? 2 * cost + 1e-12 : cost) * scale * scale - norm + UNDERFLOW);
}

template <bool IS_ROW>
__device__ float operand(int part, float value, bool known, int known_count) {
    if (!known) return 0;
    if (part == PARTS - 1) {
        if (IS_ROW) return fminf(fmaxf(value, -LARGEST_HALF), LARGEST_HALF);
        return BY_COSINE ? -value : -2 * value;
    }
    if (part == PARTS - 2) return IS_ROW ? 1 : (1 - 2 * ROUNDING) * value * value;
    return IS_ROW ? rsqrtf(known_count) : value;
}

__device__ unsigned two_halves(float low, float high) {
    unsigned both;
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(both) : "f"(high), "f"(low));
    return both;
}

// A warp writes a panel of 16 vectors as [depth][lane], just as mma wants it in its registers.
// The last vector is repeated to fill up.
template <bool IS_ROW, typename T>
__device__ void encode(
    const T* vectors, const Weight* centre, double scale, unsigned* panels, float* norms,
    int count, int width
) {
    long long panel = (blockIdx.x * (long long)blockDim.x + threadIdx.x) / 32;
    int lane = threadIdx.x & 31;
    for (int half = 0; half < 2; half++) {
        long long index = panel * 16 + half * 8 + lane / 4;
        const T* vector = vectors + min(index, count - 1LL) * width;
        int known_count = 0;
        if (IS_ROW && PARTS == 3)
            for (int k = 0; k < width; k++) known_count += !isnan(vector[k]);
        double norm = 0, length = 0;
        for (int step = 0; step < STEPS; step++) {
            float values[4];
            bool known[4];
#pragma unroll
            for (int j = 0; j < 4; j++) {
                int k = step * 16 + lane % 4 * 4 + j;
                known[j] = k < width && !isnan(vector[k]);
                double raw = known[j] ? vector[k] : 0;
                double value = known[j] ? (raw - (BY_COSINE ? 0 : centre[k])) * scale : 0;
                values[j] = value, length += raw * raw;
                // A row too far out for half precision is compared exactly with every neuron.
                norm += fabs(value) > LARGEST_HALF ? -INFINITE : value * value;
            }
#pragma unroll
            for (int part = 0; part < PARTS; part++) {
                unsigned* out = panels + ((panel * DEPTH + part * STEPS + step) * 32 + lane) * 4;
#pragma unroll
                for (int j = 0; j < 4; j += 2)
                    out[IS_ROW ? j + half : 2 * half + j / 2] = two_halves(
                        operand<IS_ROW>(part, values[j], known[j], known_count),
                        operand<IS_ROW>(part, values[j + 1], known[j + 1], known_count));
            }
        }
        norm = quad_sum(norm);
        // A vector without a direction is at right angles to all others.
        if (ANGULAR && quad_sum(length) == 0) norm += scale * scale;
        norms[index] = GAPS && !IS_ROW ? 0 : __double2float_rd((1 - ROUNDING) * norm);
    }
}

extern "C" __global__ void encode_rows(
    const Row* rows, const Weight* centre, const Weight* extent, unsigned* panels, float* norms,
    int count, int width
) {
    encode<true>(rows, centre, scale_for(*extent), panels, norms, count, width);
}

extern "C" __global__ void encode_weights(
    const Weight* weights, const Weight* centre, const Weight* extent, unsigned* panels,
    float* norms, int count, int width
) {
    encode<false>(weights, centre, scale_for(*extent), panels, norms, count, width);
}
