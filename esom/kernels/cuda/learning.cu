// Moving neurons toward rows. The host defines the types Value and Weight.
//
// A block takes one neuron, and goes through the values that reach it: those at sources[i] for i
// from starts[neuron] to starts[neuron + 1]. The order is fixed, so the rounding is too.

// Add the values, weighted, to the totals. Totals beyond `width` count the known values.
extern "C" __global__ void add_up(
    const Value* values, const long long* starts, const long long* sources,
    const double* strengths, double* totals, int width, int columns
) {
    __shared__ double shares[1024];
    long long neuron = blockIdx.x, first = starts[neuron], end = starts[neuron + 1];
    if (first == end) return;
    int k = blockIdx.y * blockDim.x + threadIdx.x;
    double sum = 0;
    if (k < columns) {
        const Value* column = values + (k < width ? k : k - width);
#pragma unroll 4
        for (long long i = first + threadIdx.y; i < end; i += blockDim.y) {
            double value = column[sources[i] * width];
            sum += strengths[i] * (isnan(value) ? 0 : k < width ? value : 1);
        }
    }
    shares[threadIdx.y * blockDim.x + threadIdx.x] = sum;
    __syncthreads();
    if (threadIdx.y || k >= columns) return;
    for (int y = 1; y < blockDim.y; y++) sum += shares[y * blockDim.x + threadIdx.x];
    totals[neuron * columns + k] += sum;
}

// Step toward one value after another; a step away from one ends at the bounds.
extern "C" __global__ void pull(
    const Value* values, const long long* starts, const long long* sources,
    const double* strengths, Weight* weights, double rate, const Weight* low, const Weight* high,
    int width
) {
    long long neuron = blockIdx.x, first = starts[neuron], end = starts[neuron + 1];
    int k = blockIdx.y * blockDim.x + threadIdx.x;
    if (first == end || k >= width) return;
    double weight = weights[neuron * width + k];
#pragma unroll 4
    for (long long i = first; i < end; i++) {
        double value = values[sources[i] * width + k];
        weight += (isnan(value) ? 0 : value - weight) * (rate * strengths[i]);
        if (rate * strengths[i] < 0) weight = fmin(fmax(weight, (double)low[k]), (double)high[k]);
    }
    weights[neuron * width + k] = weight;
}

// Blend four values for each neuron; by differences, so that a constant stays constant.
extern "C" __global__ void mix(
    const Value* values, const long long* sources, const double* shares, Weight* weights, int width
) {
    long long neuron = blockIdx.x;
    int k = blockIdx.y * blockDim.x + threadIdx.x;
    if (k >= width) return;
    Weight base = values[sources[4 * neuron] * width + k], mixed = base;
    for (long long i = 4 * neuron + 1; i < 4 * neuron + 4; i++)
        mixed += (values[sources[i] * width + k] - base) * (Weight)shares[i];
    weights[neuron * width + k] = mixed;
}
