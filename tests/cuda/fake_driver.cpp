// A pretend libcuda. See fake_driver.hpp.
#include "fake_driver.hpp"

#include <chrono>
#include <cstring>
#include <deque>
#include <dlfcn.h>
#include <memory>
#include <mutex>
#include <sstream>
#include <sys/mman.h>
#include <utility>

struct CUctx_st {
  std::size_t allocated = 0;
};
struct CUstream_st {
  CUctx_st* context;
  fake_cuda::clock time;
  std::deque<std::function<void()>> pending;
  std::size_t finished = 0;
};
struct CUevent_st {
  CUstream_st* stream = nullptr;
  fake_cuda::clock time;
  std::shared_ptr<std::chrono::steady_clock::time_point> passed;
};
struct CUfunc_st {
  CUctx_st* context;
  std::string symbol;
  std::vector<std::size_t> parameter_sizes;
  unsigned most_shared_bytes = 48 << 10;
  bool awaits_previous_kernel = false;
};
struct CUmod_st : CUfunc_st {};
struct CUlinkState_st {
  std::string binary;
};
struct CUgraph_st {
  std::vector<fake_cuda::launch> nodes;
};
struct CUgraphExec_st : CUgraph_st {};

namespace fake_cuda {
namespace {

using namespace kiln::cuda;
using std::size_t;

constexpr size_t large_page = size_t{2} << 20;
constexpr std::string_view binary_mark = "pretend binary\n";

struct block {
  size_t bytes;
  std::byte* contents;
  CUctx_st* owner; ///< Null for pinned memory.
};

struct driver_state {
  std::recursive_mutex mutex;
  std::array<CUctx_st, 2> contexts;
  std::map<const std::byte*, block> blocks;
  clock host_time;
  std::vector<launch> launches;
  std::function<void(const launch&)> kernel;
  std::map<std::string, int> calls;
  std::map<std::string, status> failures;
};
driver_state& state = *new driver_state;
thread_local CUctx_st* current = nullptr;

void require(bool holds, status otherwise = status::invalid_value) {
  if (!holds) {
    throw otherwise; // NOLINT(misc-throw-by-value-catch-by-reference)
  }
}

std::byte* map_pages(size_t bytes, int access) {
  return static_cast<std::byte*>(mmap(nullptr, bytes, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

void charge(size_t bytes) {
  require(current != nullptr, status::invalid_context);
  require(current->allocated + bytes <= device_bytes, status::out_of_memory);
}

void add_block(void* address, size_t bytes, std::byte* contents, CUctx_st* owner) {
  state.blocks[static_cast<std::byte*>(address)] = {bytes, contents, owner};
  if (owner != nullptr) {
    owner->allocated += bytes;
  }
}

block remove_block(void* address) {
  const auto removed = state.blocks.extract(static_cast<std::byte*>(address));
  require(!removed.empty());
  if (removed.mapped().owner != nullptr) {
    removed.mapped().owner->allocated -= removed.mapped().bytes;
  }
  munmap(removed.mapped().contents, removed.mapped().bytes);
  return removed.mapped();
}

/// Where the bytes are, and their block if they are not ordinary memory.
std::pair<std::byte*, const block*> locate(const void* address, size_t bytes) {
  auto* start = static_cast<std::byte*>(const_cast<void*>(address));
  const auto after = state.blocks.upper_bound(start);
  if (after == state.blocks.begin()) {
    return {start, nullptr};
  }
  const auto& [first, found] = *std::prev(after);
  const size_t offset = start - first;
  require(offset >= found.bytes || offset + bytes <= found.bytes);
  return offset < found.bytes ? std::pair{found.contents + offset, &found}
                              : std::pair{start, nullptr};
}

void merge(clock& into, const clock& from) {
  for (const auto& [stream, position] : from) {
    into[stream] = std::max(into[stream], position);
  }
}

void run_until(CUstream_st* stream, size_t position) {
  for (; stream->finished < position; ++stream->finished) {
    stream->pending.front()();
    stream->pending.pop_front();
  }
}

void enqueue(CUstream_st* stream, std::function<void()> work) {
  require(stream->context == current, status::invalid_context);
  merge(stream->time, state.host_time);
  ++stream->time[stream];
  stream->pending.push_back(std::move(work));
}

launch describe(const kernel_call& call) {
  const CUfunc_st& function = *call.function;
  require(function.context == current, status::invalid_handle);
  require(call.shared_bytes <= function.most_shared_bytes);
  launch made{function.symbol, std::to_array(call.grid), std::to_array(call.block),
              call.shared_bytes};
  for (const size_t size : function.parameter_sizes) {
    made.parameters.emplace_back(static_cast<char*>(call.parameters[made.parameters.size()]), size);
  }
  return made;
}

void start(launch next, CUstream_st* stream) {
  enqueue(stream, [next] { state.kernel ? state.kernel(next) : void(); });
  next.stream = stream;
  next.time = stream->time;
  state.launches.push_back(std::move(next));
}

template <typename Object>
void destroy(Object* object) {
  delete object;
}

// The driver's functions. Each throws its error.
void cuInit(unsigned) {}
void cuDriverGetVersion(int* version) {
  const char* chosen = std::getenv("FAKE_CUDA_VERSION");
  *version = chosen != nullptr ? std::atoi(chosen) : 12080;
}
void cuGetErrorName(status, const char** name) { *name = "CUDA_ERROR_PRETENDED"; }

void cuDeviceGetCount(int* count) { *count = static_cast<int>(state.contexts.size()); }
void cuDeviceGet(int* gpu, int index) { *gpu = index; }
void cuDeviceGetName(char* name, int size, int gpu) {
  std::snprintf(name, size, "Pretend GPU %d", gpu);
}
void cuDeviceGetAttribute(int* value, device_attribute name, int) {
  static const std::map<int, int> values{
      {1, 1024},          {2, 1024},  {3, 1024}, {4, 64},       {5, INT32_MAX}, {6, 65535},
      {7, 65535},         {9, 65536}, {10, 32},  {13, 1000000}, {16, 8},        {32, 0},
      {38, 1 << 20},      {75, 9},    {76, 0},   {86, 0},       {89, 1},        {91, 1},
      {97, shared_bytes}, {102, 1}};
  *value = values.at(static_cast<int>(name));
}
void cuDeviceTotalMem(size_t* bytes, int) { *bytes = device_bytes; }
void cuDeviceCanAccessPeer(int* can, int, int) { *can = 1; }

void cuDevicePrimaryCtxRetain(CUctx_st** context, int gpu) { *context = &state.contexts.at(gpu); }
void cuCtxGetCurrent(CUctx_st** context) { *context = current; }
void cuCtxSetCurrent(CUctx_st* context) { current = context; }
void cuCtxEnablePeerAccess(CUctx_st* peer, unsigned) { require(current && peer != current); }

void cuMemAlloc(void** address, size_t bytes) {
  charge(bytes);
  *address = map_pages(bytes, PROT_NONE);
  add_block(*address, bytes, map_pages(bytes, PROT_READ | PROT_WRITE), current);
}
void cuMemAllocManaged(void** address, size_t bytes, unsigned) {
  charge(bytes);
  *address = map_pages(bytes, PROT_READ | PROT_WRITE);
  add_block(*address, bytes, static_cast<std::byte*>(*address), current);
}
void cuMemFree(void* address) {
  if (const block freed = remove_block(address); freed.contents != address) {
    munmap(address, freed.bytes);
  }
}
void cuMemHostAlloc(void** address, size_t bytes, unsigned) {
  charge(0);
  *address = map_pages(bytes, PROT_READ | PROT_WRITE);
  add_block(*address, bytes, static_cast<std::byte*>(*address), nullptr);
}
void cuMemFreeHost(void* address) { remove_block(address); }
void cuMemHostRegister(void* address, size_t bytes, unsigned) {
  charge(0);
  require(locate(address, 1).second == nullptr);
  add_block(address, bytes, static_cast<std::byte*>(address), nullptr);
}
void cuMemHostUnregister(void* address) {
  require(state.blocks.erase(static_cast<std::byte*>(address)) == 1);
}
void cuMemGetAllocationGranularity(size_t* bytes, const physical_properties*, int) {
  *bytes = large_page;
}
void cuMemAddressReserve(void** address, size_t bytes, size_t, void*, std::uint64_t) {
  *address = map_pages(bytes, PROT_NONE);
}
void cuMemAddressFree(void* address, size_t bytes) {
  require(locate(address, 1).second == nullptr && munmap(address, bytes) == 0);
}
void cuMemCreate(physical_handle* handle, size_t bytes, const physical_properties*, std::uint64_t) {
  require(bytes % large_page == 0);
  charge(*handle = bytes);
}
void cuMemRelease(physical_handle) {}
void cuMemMap(void* address, size_t bytes, size_t, physical_handle handle, std::uint64_t) {
  require(handle == bytes);
  add_block(address, bytes, map_pages(bytes, PROT_READ | PROT_WRITE), current);
}
void cuMemUnmap(void* address, size_t bytes) { require(remove_block(address).bytes == bytes); }
void cuMemSetAccess(void* address, size_t bytes, const memory_access*, size_t) {
  require(locate(address, bytes).second != nullptr);
}
void cuPointerGetAttributes(unsigned, pointer_attribute*, void** answers, const void* address) {
  const block* found = locate(address, 1).second;
  *static_cast<memory_type*>(*answers) = found == nullptr          ? memory_type::unknown
                                         : found->owner != nullptr ? memory_type::device
                                                                   : memory_type::host;
}

void cuStreamCreate(CUstream_st** stream, unsigned) {
  charge(0);
  *stream = new CUstream_st{current};
}
void cuStreamDestroy(CUstream_st*) {} // Clocks still name it.
void cuStreamGetCtx(CUstream_st* stream, CUctx_st** context) { *context = stream->context; }
void cuStreamSynchronize(CUstream_st* stream) {
  run_until(stream, stream->time[stream]);
  merge(state.host_time, stream->time);
}
void cuStreamWaitEvent(CUstream_st* stream, CUevent_st* event, unsigned) {
  enqueue(stream, [now = *event] { run_until(now.stream, now.time.at(now.stream)); });
  merge(stream->time, event->time);
}
void cuEventCreate(CUevent_st** event, unsigned) { *event = new CUevent_st; }
constexpr auto cuEventDestroy = destroy<CUevent_st>;
void cuEventRecord(CUevent_st* event, CUstream_st* stream) {
  const auto passed = std::make_shared<std::chrono::steady_clock::time_point>();
  enqueue(stream, [=] { *passed = std::chrono::steady_clock::now(); });
  *event = {stream, stream->time, passed};
}
void cuEventSynchronize(CUevent_st* event) {
  run_until(event->stream, event->time.at(event->stream));
  merge(state.host_time, event->time);
}
/// Each time that it is asked, the stream gets one step further.
void cuEventQuery(CUevent_st* event) {
  CUstream_st* stream = event->stream;
  run_until(stream, std::min(stream->finished + 1, event->time.at(stream)));
  require(stream->finished >= event->time.at(stream), status::not_ready);
}
void cuEventElapsedTime(float* milliseconds, CUevent_st* first, CUevent_st* second) {
  for (CUevent_st* event : {first, second}) {
    require(event->stream->finished >= event->time.at(event->stream), status::not_ready);
  }
  *milliseconds =
      std::chrono::duration<float, std::milli>(*second->passed - *first->passed).count();
}

/// Ordinary memory is read at once, and written before the call returns.
void cuMemcpyAsync(void* destination, const void* source, size_t bytes, CUstream_st* stream) {
  const auto [to, to_block] = locate(destination, bytes);
  const auto [from, from_block] = locate(source, bytes);
  std::vector<std::byte> staged(from, from + (from_block != nullptr ? 0 : bytes));
  enqueue(stream, [=] { std::memmove(to, staged.empty() ? from : staged.data(), bytes); });
  if (to_block == nullptr) {
    cuStreamSynchronize(stream);
  }
}
void cuMemcpy2DAsync(const rectangle_copy* copy, CUstream_st* stream) {
  const auto row_of = [&](const rectangle_copy::side& side, size_t row) {
    const bool is_on_device = side.type == memory_type::device;
    const auto* start = static_cast<const std::byte*>(is_on_device ? side.device : side.host);
    const block* found = locate(start, 1).second;
    require(side.pitch >= copy->width_bytes && is_on_device == (found && found->owner));
    return const_cast<std::byte*>(start) + row * side.pitch;
  };
  for (size_t row = 0; row < copy->height; ++row) {
    cuMemcpyAsync(row_of(copy->destination, row), row_of(copy->source, row), copy->width_bytes,
                  stream);
  }
}
void cuMemsetD8Async(void* address, unsigned char value, size_t count, CUstream_st* stream) {
  enqueue(stream, [=, start = locate(address, count).first] { std::memset(start, value, count); });
}
void cuMemsetD2D32Async(void* address, size_t pitch, unsigned value, size_t width, size_t height,
                        CUstream_st* stream) {
  require(reinterpret_cast<std::uintptr_t>(address) % 4 == 0 && pitch % 4 == 0);
  enqueue(stream, [=, start = locate(address, (height - 1) * pitch + 4 * width).first] {
    for (size_t row = 0; row < height; ++row) {
      std::fill_n(reinterpret_cast<unsigned*>(start + row * pitch), width, value);
    }
  });
}
void cuMemsetD32Async(void* address, unsigned value, size_t count, CUstream_st* stream) {
  cuMemsetD2D32Async(address, 0, value, count, 1, stream);
}

void cuLinkCreate(unsigned, jit_option*, void**, CUlinkState_st** link) {
  *link = new CUlinkState_st;
}
void cuLinkAddData(CUlinkState_st* link, jit_input, void* text, size_t bytes, const char*, unsigned,
                   jit_option*, void**) {
  require(std::strlen(static_cast<char*>(text)) + 1 == bytes, status::invalid_ptx);
  link->binary = std::string(binary_mark) + static_cast<char*>(text);
}
void cuLinkComplete(CUlinkState_st* link, void** binary, size_t* bytes) {
  *binary = link->binary.data();
  *bytes = link->binary.size() + 1;
}
constexpr auto cuLinkDestroy = destroy<CUlinkState_st>;
/// Reads ".entry NAME(", and then lines such as ".param .u64 x," and ".param .align 8 .b8 y[24]".
void cuModuleLoadData(CUmod_st** loaded, const void* binary) {
  const std::string text = static_cast<const char*>(binary);
  require(text.starts_with(binary_mark) && text.find(".ptr .shared") == std::string::npos,
          status::invalid_image);
  std::istringstream lines(text.substr(text.find(".entry ") + 7));
  *loaded = new CUmod_st{{current}};
  (*loaded)->awaits_previous_kernel = text.find("griddepcontrol.wait") != std::string::npos;
  std::getline(lines, (*loaded)->symbol, '(');
  std::string parameters;
  std::getline(lines, parameters, ')');
  lines.str(parameters);
  for (std::string line; std::getline(lines, line, ',');) {
    const size_t bracket = line.find('[');
    (*loaded)->parameter_sizes.push_back(bracket != std::string::npos
                                             ? std::stoul(line.substr(bracket + 1))
                                             : std::stoul(line.substr(line.rfind('.') + 2)) / 8);
  }
}
constexpr auto cuModuleUnload = destroy<CUmod_st>;
void cuModuleGetFunction(CUfunc_st** function, CUmod_st* loaded, const char* symbol) {
  require(loaded->symbol == symbol, status::not_found);
  *function = loaded;
}
void cuFuncSetAttribute(CUfunc_st* function, function_attribute, int bytes) {
  require(std::cmp_less_equal(bytes, shared_bytes));
  function->most_shared_bytes = bytes;
}
void cuLaunchKernelEx(const launch_config* config, CUfunc_st* function, void** parameters, void**) {
  require(config->attribute_count == (function->awaits_previous_kernel ? 1 : 0));
  kernel_call call{function, {}, {}, config->shared_bytes, parameters};
  std::ranges::copy(config->grid, call.grid);
  std::ranges::copy(config->block, call.block);
  start(describe(call), config->stream);
}

void cuGraphCreate(CUgraph_st** graph, unsigned) { *graph = new CUgraph_st; }
constexpr auto cuGraphDestroy = destroy<CUgraph_st>;
/// Takes only a chain. A node's handle is its number.
void cuGraphAddKernelNode(node_handle* node, CUgraph_st* graph, const node_handle* before,
                          size_t count, const kernel_call* call) {
  require(graph->nodes.empty()
              ? count == 0
              : count == 1 && reinterpret_cast<size_t>(*before) == graph->nodes.size());
  graph->nodes.push_back(describe(*call));
  *node = reinterpret_cast<node_handle>(graph->nodes.size());
}
void cuGraphInstantiateWithFlags(CUgraphExec_st** instance, CUgraph_st* graph, std::uint64_t) {
  *instance = new CUgraphExec_st{*graph};
}
constexpr auto cuGraphExecDestroy = destroy<CUgraphExec_st>;
void cuGraphLaunch(CUgraphExec_st* instance, CUstream_st* stream) {
  for (const launch& node : instance->nodes) {
    start(node, stream);
  }
}

template <auto Function, const std::string_view& Name, typename... Arguments>
status entry(Arguments... arguments) try {
  const std::lock_guard lock(state.mutex);
  ++state.calls[std::string(Name)];
  if (const auto failure = state.failures.extract(std::string(Name))) {
    return failure.mapped();
  }
  Function(arguments...);
  return status::success;
} catch (const status& code) {
  return code;
}

} // namespace

// The dynamic linker asks each `find_` function for the address of one export.
#define KILN_CUDA_FUNCTION(name, suffix, ...)                                                      \
  constexpr std::string_view name##_name = #name;                                                  \
  extern "C" void* find_##name() {                                                                 \
    return reinterpret_cast<void*>(&entry<name, name##_name, __VA_ARGS__>);                        \
  }                                                                                                \
  [[gnu::ifunc("find_" #name)]] status export_##name(__VA_ARGS__) __asm__(#name #suffix);
#include "cuda/driver_api.def"

std::vector<launch> take_launches() {
  const std::lock_guard lock(state.mutex);
  return std::exchange(state.launches, {});
}

void on_run(std::function<void(const launch&)> kernel) {
  const std::lock_guard lock(state.mutex);
  state.kernel = std::move(kernel);
}

void* backing(const void* address) {
  const std::lock_guard lock(state.mutex);
  return locate(address, 1).first;
}

int calls_of(const std::string& function) {
  const std::lock_guard lock(state.mutex);
  return state.calls[function];
}

void fail_next(const std::string& function, status code) {
  const std::lock_guard lock(state.mutex);
  state.failures[function] = code;
}

void* find(const char* symbol) { return dlsym(RTLD_DEFAULT, symbol); }

} // namespace fake_cuda
