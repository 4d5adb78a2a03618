// The folders of compiled CUDA that a capture uses. python/lark_verify/cuda/cache.py says what is in them.
#pragma once

#include <nlohmann/json.hpp>
#include <vector>

#include "common/cache_entry.h"
#include "common/protocol.pb.h"
#include "common/sandbox.h"

namespace lark {

class CudaCache {
 public:
  // What a task compiles is kept for itself alone, at any sizes: all the code that can write there is in the key.
  static CudaCache of_task(const fs::path& caches, const pb::Task& task, nlohmann::json request);
  // Only a builder that runs no task code writes here. The key has no contents, so the folder outlives an edit.
  static CudaCache of_libraries(const fs::path& caches, const std::vector<Mount>& libraries);

  CudaCache(const CudaCache&) = delete;
  CudaCache& operator=(const CudaCache&) = delete;
  ~CudaCache();

  fs::path folder() const { return entry_.folder() / "files"; }

 private:
  CudaCache(const fs::path& entry, std::uint64_t most_bytes);

  CacheEntry entry_;
  std::uint64_t most_bytes_;
};

}  // namespace lark
