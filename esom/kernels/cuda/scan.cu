// Scores of rows against neurons on the tensor cores; follows costs.cu. No score leaves registers.
//
// A warp takes 64 rows through one segment of the map, a tile of neurons at a time. Each thread
// sees 8 of the rows, its slots, and a quarter of the tile. Warps share nothing but the cache.

constexpr int SLOTS = 8;
// Narrow rows stay in registers, and the next tile is fetched while this one is multiplied.
constexpr bool HELD = DEPTH <= 9;
constexpr int PANELS = !HELD ? 4 : DEPTH <= 4 ? 2 : 1;  // in a tile
constexpr int SEEN = 4 * PANELS;                        // neurons of a tile in each thread
constexpr int NONE = 1 << 30;
constexpr float HIGHEST = 3e38f;

enum Task { GUESS, SETTLE, COUNT };

struct Scan {  // all fields are 8 bytes; search.py passes them in this order
    const Row* rows;
    const uint4* row_panels;
    const float *row_norms, *row_slips;
    const double* bounds;  // for each row, the highest cost of interest
    const Weight* weights;
    const uint4* panels;
    const float2 *norms, *slips;
    const Weight* extent;
    double* costs;  // segments x rows
    int* neurons;   // segments x rows; for COUNT, a count for each neuron
    long long count, size, width, segment;
};

using Scores = float[SLOTS][SEEN];

__device__ void mma(float* upper, float* lower, uint4 a, unsigned b0, unsigned b1) {
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
        "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
        : "+f"(upper[0]), "+f"(upper[1]), "+f"(lower[0]), "+f"(lower[1])
        : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b0), "r"(b1));
}

__device__ __forceinline__ void multiply(Scores& scores, uint4 (&a)[4], uint4 (&b)[PANELS]) {
    EACH(n, PANELS) EACH(m, 4) {
        mma(scores[2 * m] + 4 * n, scores[2 * m + 1] + 4 * n, a[m], b[n].x, b[n].y);
        mma(scores[2 * m] + 4 * n + 2, scores[2 * m + 1] + 4 * n + 2, a[m], b[n].z, b[n].w);
    }
}

// Turn the finished product of one part into the start of the next.
__device__ __forceinline__ void fold(Scores& scores, int part, float (&cosines)[SLOTS]) {
    if (!BY_COSINE || part == PARTS - 1) return;
    EACH(slot, SLOTS) EACH(j, SEEN) {
        float& score = scores[slot][j];
        float sum = fabsf(score) + PRODUCT * REACH, length;
        asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(length) : "f"(fmaxf(score - UNDERFLOW, 0)));
        if (part == PARTS - 3) score = -sum * sum;
        else score = cosines[slot] * REACH * (cosines[slot] > 0 ? length : REACH);
    }
}

// The place in its tile of a thread's j-th neuron.
__device__ int place(int j) { return j / 2 * 8 + threadIdx.x % 4 * 2 + j % 2; }

// Each quad measures the pairs that its threads have marked, in the order of the neurons.
template <Task TASK>
__device__ __forceinline__ void visit(const Scan& s, unsigned (&marks)[SLOTS], int top, int tile) {
    while (true) {
        int own = NONE;
        EACH(slot, SLOTS)
            if (marks[slot]) own = min(own, slot << 8 | place(__ffs(marks[slot]) - 1));
        int next = min(own, __shfl_xor_sync(~0u, own, 1));
        next = min(next, __shfl_xor_sync(~0u, next, 2));
        if (__all_sync(~0u, next == NONE)) return;
        EACH(slot, SLOTS) if (own == next && slot == next >> 8) marks[slot] &= marks[slot] - 1;
        int row = top + (next >> 8) * 8, neuron = tile + (next & 255);
        if (next == NONE || row >= s.count || neuron >= s.size) continue;
        double cost = exact_cost(s.rows + row * s.width, s.weights + neuron * s.width, s.width);
        long long out = blockIdx.y * s.count + row;
        if (threadIdx.x % 4) continue;
        if (TASK == COUNT && cost <= s.bounds[row]) atomicAdd(s.neurons + neuron, 1);
        if (TASK == SETTLE && cost < s.costs[out]) s.costs[out] = cost, s.neurons[out] = neuron;
    }
}

template <Task TASK>
__device__ __forceinline__ void scan(const Scan& s) {
    int lane = threadIdx.x % 32, warp = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
    int top = warp * 64 + lane / 4;  // the row in the first slot
    int first = blockIdx.y * s.segment, end = min(first + s.segment, s.size);
    if (warp * 64 >= s.count) return;

    float limits[SLOTS], cosines[SLOTS];  // for GUESS, the limit is the lowest score so far
    int tiles[SLOTS] = {};
    EACH(slot, SLOTS) {
        int row = min(top + 8LL * slot, s.count - 1);
        double bound = TASK == GUESS ? 0 : s.bounds[row], scale = scale_for(*s.extent);
        cosines[slot] = 1 - bound;
        limits[slot] = limit_for(bound, s.row_norms[row], s.row_slips[row], scale);
        if (TASK == GUESS) limits[slot] = HIGHEST;
    }

    const uint4* rows = s.row_panels + warp * 4LL * DEPTH * 32 + lane;
    const uint4* panels = s.panels + first / 16LL * DEPTH * 32 + lane;
    const float2* norms = s.norms + first / 2 + lane % 4;
    uint4 a[HELD ? DEPTH : 1][4], b[HELD ? DEPTH : 1][PANELS];
    float2 starts[SEEN / 2];
    EACH(j, SEEN / 2) starts[j] = __ldg(norms + 4 * j);
    if (HELD) EACH(k, DEPTH) {
        EACH(m, 4) a[k][m] = __ldg(rows + (m * DEPTH + k) * 32);
        EACH(n, PANELS) b[k][n] = __ldg(panels + (n * DEPTH + k) * 32);
    }

    for (int tile = first; tile < end; tile += 16 * PANELS) {
        Scores scores;
        EACH(slot, SLOTS) EACH(j, SEEN) scores[slot][j] = j % 2 ? starts[j / 2].y : starts[j / 2].x;
        norms += 8 * PANELS;  // the host adds a spare tile to fetch at the end
        EACH(j, SEEN / 2) starts[j] = __ldg(norms + 4 * j);
        EACH(part, PARTS) {
#pragma unroll(HELD ? STEPS : 2)
            for (int step = 0; step < STEPS; step++) {
                int k = part * STEPS + step;
                if constexpr (HELD) {
                    multiply(scores, a[k], b[k]);
                    EACH(n, PANELS) b[k][n] = __ldg(panels + ((PANELS + n) * DEPTH + k) * 32);
                } else {
                    EACH(m, 4) a[0][m] = __ldg(rows + (m * DEPTH + k) * 32);
                    EACH(n, PANELS) b[0][n] = __ldg(panels + (n * DEPTH + k) * 32);
                    multiply(scores, a[0], b[0]);
                }
            }
            fold(scores, part, cosines);
        }
        panels += PANELS * DEPTH * 32;

        bool near = false;
        EACH(slot, SLOTS) {
            float lowest = HIGHEST;
            EACH(j, SEEN) {  // a guess carries j in its last bits
                float score = scores[slot][j];
                if (TASK == GUESS) score = __int_as_float(__float_as_int(score) & -SEEN | j);
                lowest = j ? fminf(lowest, score) : score;
            }
            near |= lowest <= limits[slot];
            if (TASK == GUESS && lowest < limits[slot]) limits[slot] = lowest, tiles[slot] = tile;
        }
        if (TASK != GUESS && __any_sync(~0u, near)) {
            unsigned marks[SLOTS] = {};
            EACH(slot, SLOTS) EACH(j, SEEN) marks[slot] |= (scores[slot][j] <= limits[slot]) << j;
            visit<TASK>(s, marks, top, tile);
        }
    }

    if constexpr (TASK == GUESS) EACH(slot, SLOTS) {
        float score = limits[slot];
        int neuron = tiles[slot] + place(__float_as_int(score) & SEEN - 1), row = top + 8 * slot;
        EACH(round, 2) {
            float other = __shfl_xor_sync(~0u, score, 1 << round);
            int rival = __shfl_xor_sync(~0u, neuron, 1 << round);
            if (other < score || other == score && rival < neuron) score = other, neuron = rival;
        }
        long long out = blockIdx.y * s.count + row;
        if (row < s.count) s.costs[out] = score, s.neurons[out] = min(neuron, end - 1);
    }
}

// A neuron that is the nearest up to rounding.
extern "C" __global__ __launch_bounds__(128) void guess(const Scan s) { scan<GUESS>(s); }
// The nearest, given the cost of any neuron as each row's bound.
extern "C" __global__ __launch_bounds__(128) void settle(const Scan s) { scan<SETTLE>(s); }
// For each neuron, the rows within their bound.
extern "C" __global__ __launch_bounds__(128) void count(const Scan s) { scan<COUNT>(s); }

// Leave the best of all segments in the first.
extern "C" __global__ void merge(double* costs, int* neurons, int segments, int count) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= count) return;
    long long best = row;
    for (long long at = row + count; at < (long long)segments * count; at += count)
        if (costs[at] < costs[best]) best = at;
    costs[row] = costs[best], neurons[row] = neurons[best];
}
