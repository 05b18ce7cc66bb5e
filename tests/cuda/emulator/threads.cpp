// The threads of a block, as fibers. Each runs until it must wait for others, and the next is drawn
// at random, so a result that hangs on a missing barrier comes out wrong.

#include <setjmp.h>
#include <ucontext.h>

#include "cuda.h"

dim3 threadIdx, blockIdx, blockDim;

namespace {

struct Thread;
using Instruction = void (*)(Thread* warp, unsigned mask);

struct Thread {
    jmp_buf start, paused;
    bool started;
    dim3 index;
    unsigned mask;  // the lanes that it waits for, to carry out
    Instruction instruction;
    void* operands;
};

constexpr int MOST = 1024;
Thread threads[MOST];
char stacks[MOST][(32 << 10) + 320];  // the odd size spreads them over the cache
int ready[MOST], ready_count, current, size, finished, at_barrier;
unsigned arrived[MOST / 32];
unsigned long long seed;
void (*body)();
jmp_buf host;

// Unlike swapcontext, _longjmp makes no system call.
[[noreturn]] void run_another() {
    if (!ready_count) _longjmp(host, 1);
    seed = seed * 6364136223846793005 + 1442695040888963407;
    int& drawn = ready[(seed >> 32) * ready_count >> 32];
    current = drawn, drawn = ready[--ready_count];
    Thread& thread = threads[current];
    threadIdx = thread.index;
    _longjmp(thread.started ? thread.paused : thread.start, 1);
}

void pause() {
    if (!_setjmp(threads[current].paused)) run_another();
}

void fiber() {
    if (!_setjmp(threads[current].start)) _longjmp(host, 1);
    threads[current].started = true;
    body();
    finished++;
    run_another();
}

__attribute__((constructor)) void make_fibers() {
    for (current = 0; current < MOST; current++) {
        ucontext_t context;
        getcontext(&context);
        context.uc_stack = {stacks[current], 0, sizeof *stacks}, context.uc_link = nullptr;
        makecontext(&context, fiber, 0);
        if (!_setjmp(host)) setcontext(&context);
    }
}

#define LANES(lane, mask) \
    for (unsigned left = mask, lane; left && (lane = __ffs(left) - 1, true); left &= left - 1)

// The last of the lanes to arrive carries the instruction out. Lanes that disagree wait for ever.
void together(unsigned mask, void* operands, Instruction instruction) {
    Thread &own = threads[current], *warp = threads + current / 32 * 32;
    own.mask = mask, own.instruction = instruction, own.operands = operands;
    bool all = ((arrived[current / 32] |= 1u << current % 32) & mask) == mask;
    if (all) LANES(lane, mask)
        all &= warp[lane].mask == mask && warp[lane].instruction == instruction;
    if (all) {
        instruction(warp, mask);
        arrived[current / 32] &= ~mask;
        LANES(lane, mask) ready[ready_count++] = warp + lane - threads;
    }
    pause();
}

}  // namespace

void __syncthreads() {
    if (++at_barrier == size)
        while (at_barrier) ready[ready_count++] = --at_barrier;
    pause();
}

void __syncwarp() {
    together(~0u, nullptr, [](Thread*, unsigned) {});
}

unsigned __ballot_sync(unsigned mask, bool vote) {
    unsigned votes = vote;
    together(mask, &votes, [](Thread* warp, unsigned mask) {
        unsigned all = 0;
        LANES(lane, mask) all |= *(unsigned*)warp[lane].operands << lane;
        LANES(lane, mask) *(unsigned*)warp[lane].operands = all;
    });
    return votes;
}

double shuffle(unsigned mask, double value, int flip) {
    struct Swap { double given, got; int flip; } own = {value, __builtin_nan(""), flip};
    together(mask, &own, [](Thread* warp, unsigned mask) {
        LANES(lane, mask) {
            Swap* swap = (Swap*)warp[lane].operands;
            int other = lane ^ swap->flip;
            if (mask >> other & 1) swap->got = ((Swap*)warp[other].operands)->given;
        }
    });
    return own.got;
}

// C += A B, laid out as in "Matrix Fragments for mma.m16n8k16 with floating point type" of the PTX
// ISA. It leaves the rounding open; here each sum is cut off toward zero.
void mma(const unsigned* a, const unsigned* b, float* c) {
    struct Fragments { f16 a[8], b[4]; float* c; } own = {.c = c};
    __builtin_memcpy(own.a, a, sizeof own.a), __builtin_memcpy(own.b, b, sizeof own.b);
    together(~0u, &own, [](Thread* warp, unsigned) {
        double A[16][16], B[16][8], C[16][8] = {};
        for (int lane = 0; lane < 32; lane++) {
            Fragments& f = *(Fragments*)warp[lane].operands;
            int group = lane / 4, pair = lane % 4 * 2;
            for (int i = 0; i < 8; i++) A[group + i / 2 % 2 * 8][pair + i % 2 + i / 4 * 8] = f.a[i];
            for (int i = 0; i < 4; i++) B[pair + i % 2 + i / 2 * 8][group] = f.b[i];
        }
        for (int m = 0; m < 16; m++)
            for (int k = 0; k < 16; k++)
                for (int n = 0; n < 8; n++) C[m][n] += A[m][k] * B[k][n];
        for (int lane = 0; lane < 32; lane++)
            for (int i = 0; i < 4; i++) {
                float& c = ((Fragments*)warp[lane].operands)->c[i];
                double sum = c + C[lane / 4 + i / 2 * 8][lane % 4 * 2 + i % 2];
                c = __longlong_as_double(__builtin_bit_cast(long long, sum) & -1ULL << 29);
            }
    });
}

// The shape is that of the grid and of a block. False if threads are left waiting for each other.
bool run(const dim3* shape, void (*thread)(), char* shared, char* shared_end) {
    static bool backward;
    backward = !backward, body = thread, blockDim = shape[1], size = blockDim.x * blockDim.y;
    for (unsigned done = 0, blocks = shape->x * shape->y; done < blocks; done++) {
        unsigned block = backward ? blocks - 1 - done : done;
        blockIdx = {block % shape->x, block / shape->x};
        for (char* at = shared; at < shared_end; at++) *at = 0xfe;
        for (int i = 0; i < size; i++) {
            threads[i].index = {i % blockDim.x, i / blockDim.x}, threads[i].started = false;
            ready[i] = i, arrived[i / 32] = 0;
        }
        ready_count = size, finished = at_barrier = 0;
        if (!_setjmp(host)) run_another();
        if (finished < size) return false;
    }
    return true;
}
