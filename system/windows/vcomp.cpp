// Runs GCC's parallel regions on Microsoft's OpenMP, which Intel's builds of oneDNN use. With a
// second runtime, oneDNN would see neither our teams nor our limits on its threads.

// NOLINTBEGIN(readability-identifier-naming): the two runtimes' own names
extern "C" {

// What MSVC makes of `#pragma omp parallel num_threads(n)`.
void _vcomp_set_num_threads(int threads);
void _vcomp_fork(int is_parallel, int argument_count, void* work, ...);

void GOMP_parallel(void (*work)(void*), void* data, unsigned threads, unsigned /*flags*/) {
  if (threads > 0) _vcomp_set_num_threads(static_cast<int>(threads));
  _vcomp_fork(1, 1, reinterpret_cast<void*>(work), data);
}
}
// NOLINTEND(readability-identifier-naming)
