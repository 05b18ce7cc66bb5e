// Exact costs, and the half-precision operands whose product is a lower bound on them.
//
// The host defines the types Row and Weight, the flags ANGULAR, CENTRED and GAPS, and STEPS, the
// columns in sixteens. For angular distances rows and weights come with length 1 or 0.
//
// Vectors x and w are centred, scaled and rounded to half precision. With m = 1 where x is known
// and 0 elsewhere, the score of a pair is built from one product for each part:
//
//   no gaps       |w|^2 - 2 x.w, which is the cost without |x|^2
//   euclidean     |w|^2 - (1 - m).w^2 - 2 x.w
//   cosine        c sqrt(m.w^2) - x.w, at most 0 if the cosine is c or more
//   correlation   c sqrt(m.w^2 - (m.w)^2 / |m|^2) - x.w
//
// Scores are lowered and limits raised by the most that rounding can do, so no pair is missed.

constexpr bool BY_COSINE = ANGULAR && GAPS;
constexpr int PARTS = 1 + GAPS + (GAPS && CENTRED);
constexpr int DEPTH = PARTS * STEPS;
constexpr float REACH = 128;  // of the scaled weights, whose squares must fit as well
constexpr float LARGEST_HALF = 65504, HIGHEST = 3e38f;

// Bounds on errors.
constexpr float ROUNDING = 0x1.01p-11f;                          // of a value, relative to it
constexpr float SUMMING = DEPTH * 0x1p-17f;                      // relative to |x|^2 + |w|^2
constexpr float UNDERFLOW = STEPS * 0x1p-20f;                    // of a vector, absolute
constexpr float PRODUCT = 2 * (ROUNDING + SUMMING + UNDERFLOW);  // of x.w, relative to |x| |w|

#define EACH(i, count) _Pragma("unroll") for (int i = 0; i < (count); i++)

// The four threads that share a vector in a tensor-core fragment, a quad, share its other work too.
__device__ double quad_sum(double value) {
    EACH(round, 2) value += __shfl_xor_sync(15u << (threadIdx.x & 28), value, 1 << round);
    return value;
}

__device__ double exact_cost(const Row* row, const Weight* weights, int width) {
    double products = 0, squares = 0, plain = 0, count = 0;
#pragma unroll(32 / sizeof(Row) + 32 / sizeof(Weight))  // loads in flight
    for (int i = 0; i < 4 * STEPS; i++) {
        int k = 4 * i + threadIdx.x % 4;
        double x = row[min(k, width - 1)], w = weights[min(k, width - 1)];
        bool known = k < width && !(GAPS && isnan(x));
        x = known ? x : 0, w = known ? w : 0;
        double term = ANGULAR ? w : x - w;
        products += x * w, squares += term * term, plain += w, count += known;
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

// The highest score that a pair of this cost can have; `norm` and `slip` are the row's.
__device__ float limit_for(double cost, double norm, double slip, double scale) {
    if (BY_COSINE) return PRODUCT * REACH * REACH;
    double span = sqrt(ANGULAR ? 2 * cost + 1e-12 : cost) * scale * (1 + ROUNDING) + slip;
    return __double2float_ru(span * span - norm + UNDERFLOW);
}

// A score up to which a pair is sure to cost no more. A score is short of the rounded vectors' cost
// by at most 2 SUMMING (|x|^2 + |w|^2), and |w|^2 is at most 2 |x|^2 plus twice that cost.
__device__ float sure_limit_for(double cost, double norm, double slip, double scale) {
    if (GAPS || norm > HIGHEST) return -HIGHEST;  // such a norm has overflowed
    double span = sqrt(ANGULAR ? fmax(2 * cost - 1e-12, 0.0) : cost) * scale * (1 - ROUNDING);
    span = fmax(span - slip, 0.0);
    double score = span * span * (1 - 4 * SUMMING) - norm * (1 + 9 * SUMMING);
    return __double2float_rd(score - UNDERFLOW);
}

__device__ float rounded(float value) {
    value = fminf(fmaxf(value, -LARGEST_HALF), LARGEST_HALF);
    asm("{.reg .f16 h; cvt.rn.f16.f32 h, %0; cvt.f32.f16 %0, h;}" : "+f"(value));
    return value;
}

__device__ unsigned two_halves(float low, float high) {
    unsigned both;
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(both) : "f"(high), "f"(low));
    return both;
}

// A missing value, and one beyond the last column, comes as 0.
template <bool IS_ROW>
__device__ float operand(int part, float value, bool known, int known_count) {
    if (part == PARTS - 1) return IS_ROW ? value : BY_COSINE ? -value : -2 * value;
    if (!BY_COSINE) return IS_ROW ? !known : -(1 + 2 * ROUNDING) * value * value;
    if (part == PARTS - 2) return IS_ROW ? known : (1 - 2 * PRODUCT) * value * value;
    return IS_ROW ? known * rsqrtf(known_count) : value;
}

// A warp writes a panel of 16 vectors as [depth][lane], just as mma wants it in its registers;
// the last vector is repeated to fill up. A slip is what rounding can add to a short distance from
// a vector: it moves that vector, and the other one, which is about as long.
template <bool IS_ROW, typename T>
__device__ void encode(
    const T* vectors, const Weight* centre, double scale, unsigned* panels, float* norms,
    float* slips, int count, int width
) {
    long long panel = (blockIdx.x * (long long)blockDim.x + threadIdx.x) / 32;
    int lane = threadIdx.x & 31;
    for (int half = 0; half < 2; half++) {
        long long index = panel * 16 + half * 8 + lane / 4;
        const T* vector = vectors + min(index, count - 1LL) * width;
        int known_count = 0;
        if (IS_ROW && PARTS == 3)
            for (int k = 0; k < width; k++) known_count += !isnan(vector[k]);
        double norm = 0, moved = 0, length = 0;
        for (int step = 0; step < STEPS; step++) {
            float values[4];
            bool known[4];
            EACH(j, 4) {
                int k = step * 16 + lane % 4 * 4 + j;
                known[j] = k < width && !isnan(vector[k]);
                double raw = known[j] ? vector[k] : 0;
                double value = known[j] ? (raw - (BY_COSINE ? 0 : centre[k])) * scale : 0;
                double kept = values[j] = rounded(value);
                norm += kept * kept, moved += (value - kept) * (value - kept), length += raw * raw;
            }
            EACH(part, PARTS) EACH(j, 2) {
                unsigned* out = panels + ((panel * DEPTH + part * STEPS + step) * 32 + lane) * 4;
                out[IS_ROW ? 2 * j + half : 2 * half + j] = two_halves(
                    operand<IS_ROW>(part, values[2 * j], known[2 * j], known_count),
                    operand<IS_ROW>(part, values[2 * j + 1], known[2 * j + 1], known_count));
            }
        }
        norm = quad_sum(norm), moved = sqrt(quad_sum(moved));
        slips[index] = __double2float_ru(moved + ROUNDING * (sqrt(norm) + moved) + UNDERFLOW);
        // A vector without a direction is at right angles to all others.
        if (ANGULAR && quad_sum(length) == 0) norm += scale * scale;
        norms[index] = BY_COSINE ? 0 : __double2float_rd((1 - SUMMING) * norm);
    }
}

extern "C" __global__ void encode_rows(
    const Row* rows, const Weight* centre, const Weight* extent, unsigned* panels, float* norms,
    float* slips, int count, int width
) {
    encode<true>(rows, centre, scale_for(*extent), panels, norms, slips, count, width);
}

extern "C" __global__ void encode_weights(
    const Weight* weights, const Weight* centre, const Weight* extent, unsigned* panels,
    float* norms, float* slips, int count, int width
) {
    encode<false>(weights, centre, scale_for(*extent), panels, norms, slips, count, width);
}
