// Scores of rows against neurons on the tensor cores; follows costs.cu. No score is stored.
//
// A warp takes 64 rows through one segment of the map, a tile of neurons at a time. Each thread
// sees 8 of the rows, its slots, and a quarter of the tile. Warps share nothing but the cache.

constexpr int SLOTS = 8;
// Narrow rows stay in registers, and the next tile is fetched while this one is multiplied.
constexpr bool HELD = DEPTH <= 9;
constexpr int PANELS = !HELD ? 4 : DEPTH <= 4 ? 2 : 1;  // in a tile
constexpr int SEEN = 4 * PANELS;                        // neurons of a tile in each thread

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

// A warp's pairs that wait to be measured, and the best so far for each of its rows.
struct Queue {
    int2 pairs[7 + 32];  // left over and new; a row, counted from the warp's first, and a neuron
    double costs[64];
    int neurons[64];
};

__shared__ Queue queues[4];

// Measure up to 8 pairs from the end of the queue, one for each quad.
template <Task TASK>
__device__ __forceinline__ void measure_some(const Scan& s, Queue& queue, int& length, int top) {
    int lane = threadIdx.x % 32, at = length - 1 - lane / 4;
    int2 pair = queue.pairs[max(at, 0)];
    int row = top + pair.x, neuron = pair.y;
    double cost = exact_cost(s.rows + row * s.width, s.weights + neuron * s.width, s.width);
    bool speaks = at >= 0 && lane % 4 == 0;
    if (TASK == COUNT && speaks && cost <= s.bounds[row]) atomicAdd(s.neurons + neuron, 1);
    if (TASK == SETTLE) EACH(quad, 8) {  // in turn, as quads may hold the same row
        double& lowest = queue.costs[pair.x];
        int& best = queue.neurons[pair.x];
        if (speaks && lane / 4 == quad && (cost < lowest || cost == lowest && neuron < best))
            lowest = cost, best = neuron;
        __syncwarp();
    }
    length = max(length - 8, 0);
    __syncwarp();
}

// Queue the marked pairs, and measure them as soon as all quads have one.
template <Task TASK>
__device__ __forceinline__ void visit(
    const Scan& s, Queue& queue, int& length, unsigned (&marks)[SLOTS], int top, int tile
) {
    int lane = threadIdx.x % 32;
    while (true) {
        int2 pair = {-1, 0};
        EACH(slot, SLOTS) {
            bool next = pair.x < 0 && marks[slot];
            if (next) pair = {lane / 4 + 8 * slot, tile + place(__ffs(marks[slot]) - 1)};
            marks[slot] &= marks[slot] - next;
        }
        if (__all_sync(~0u, pair.x < 0)) return;
        bool real = pair.x >= 0 && top + pair.x < s.count && pair.y < s.size;
        unsigned lanes = __ballot_sync(~0u, real);
        if (real) queue.pairs[length + __popc(lanes & (1u << lane) - 1)] = pair;
        length += __popc(lanes);
        __syncwarp();
        while (length >= 8) measure_some<TASK>(s, queue, length, top);
    }
}

template <Task TASK>
__device__ __forceinline__ void scan(const Scan& s) {
    int lane = threadIdx.x % 32, warp = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
    int top = warp * 64, length = 0;
    int first = blockIdx.y * s.segment, end = min(first + s.segment, s.size);
    if (top >= s.count) return;
    Queue& queue = queues[warp % 4];
    if (TASK == SETTLE) EACH(half, 2) {
        queue.costs[32 * half + lane] = __longlong_as_double(0x7ffLL << 52);  // infinity
        queue.neurons[32 * half + lane] = first;
    }

    float limits[SLOTS];  // for GUESS, the lowest score so far
    float sure[SLOTS], cosines[SLOTS];
    int tiles[SLOTS] = {};
    EACH(slot, SLOTS) {
        int row = min(top + lane / 4 + 8LL * slot, s.count - 1);
        double bound = TASK == GUESS ? 0 : s.bounds[row], scale = scale_for(*s.extent);
        cosines[slot] = 1 - bound;
        limits[slot] = limit_for(bound, s.row_norms[row], s.row_slips[row], scale);
        sure[slot] = sure_limit_for(bound, s.row_norms[row], s.row_slips[row], scale);
        if (TASK == GUESS) limits[slot] = HIGHEST;
        if (row < top + lane / 4 + 8 * slot) sure[slot] = -HIGHEST;  // beyond the last row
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
            EACH(j, SEEN) {
                int within = 0, neuron = tile + place(j);
                EACH(slot, SLOTS) {
                    bool counts = TASK == COUNT && scores[slot][j] <= sure[slot];
                    within += counts;
                    marks[slot] |= (!counts && scores[slot][j] <= limits[slot]) << j;
                }
                if (within && neuron < s.size) atomicAdd(s.neurons + neuron, within);
            }
            visit<TASK>(s, queue, length, marks, top, tile);
        }
    }

    if (length) measure_some<TASK>(s, queue, length, top);
    if (TASK == GUESS) EACH(slot, SLOTS) {
        float score = limits[slot];
        int row = lane / 4 + 8 * slot;
        int neuron = tiles[slot] + place(__float_as_int(score) & SEEN - 1);
        EACH(round, 2) {
            float other = __shfl_xor_sync(~0u, score, 1 << round);
            int rival = __shfl_xor_sync(~0u, neuron, 1 << round);
            if (other < score || other == score && rival < neuron) score = other, neuron = rival;
        }
        if (lane % 4 == 0) queue.costs[row] = score, queue.neurons[row] = min(neuron, end - 1);
    }
    __syncwarp();
    for (int row = lane; TASK != COUNT && row < 64 && top + row < s.count; row += 32) {
        long long out = blockIdx.y * s.count + top + row;
        s.costs[out] = queue.costs[row], s.neurons[out] = queue.neurons[row];
    }
}

// A neuron that is the nearest up to rounding.
extern "C" __global__ __launch_bounds__(128) void guess(const Scan s) { scan<GUESS>(s); }
// The nearest, given the cost of any neuron as each row's bound.
extern "C" __global__ __launch_bounds__(128) void settle(const Scan s) { scan<SETTLE>(s); }
// For each neuron, the rows within their bound.
extern "C" __global__ __launch_bounds__(128) void count(const Scan s) { scan<COUNT>(s); }

// The best of all segments.
extern "C" __global__ void merge(
    const double* costs, const int* neurons, double* lowest, int* winners, int segments, int count
) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= count) return;
    long long best = row;
    for (long long at = row + count; at < (long long)segments * count; at += count)
        if (costs[at] < costs[best]) best = at;
    lowest[row] = costs[best], winners[row] = neurons[best];
}
