#pragma once

#include <memory>

#include "src/commands/check/record/record.h"
#include "vectors/mma_file.h"

namespace ulpscope::check {

struct MmaJob {
  MmaForm form;
  std::string file_name{};  // Empty for generated cases.
  std::shared_ptr<const MmaFile> file{};
};

/// What a request asks of tensor cores.
class MmaPlan {
 public:
  /// Reads `files`. Throws for a name that is unknown and for a file that cannot be read.
  MmaPlan(const Request& request, const std::vector<std::string>& files);

  struct Share {
    std::vector<MmaJob> jobs;
    std::vector<std::string> lacks;  // What was named and is not there, a sentence each.
  };

  /// For a target that has `forms`. With `own_files_only`, files that are named after a GPU go
  /// only to a target of that `capability`.
  Share share_of(const std::vector<MmaForm>& forms, int capability, bool own_files_only) const;

  /// The capabilities of the GPUs that the files are named after; 0 stands for any other file.
  std::vector<int> recorded_capabilities() const;

 private:
  struct Recording {
    MmaJob job;
    MmaNameHints hints;
  };

  Recording read_recording(const std::string& name) const;
  bool selects(const MmaForm& form) const;

  std::vector<const Format*> inputs_;
  std::vector<const Format*> accumulators_;
  std::vector<MmaForm> instructions_;  // Only their instruction and saturation count.
  std::vector<Rounding> roundings_;
  std::vector<Recording> recordings_;
};

}  // namespace ulpscope::check
