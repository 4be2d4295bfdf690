#include "device/cuda/cuda_mma.h"
#include "device/model/tensor_core.h"
#include "tests/harness.h"
#include "vectors/mma_cases.h"

namespace ulpscope::test {
namespace {

class GpuTensor : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_IF(missing_gpu());
    SKIP_IF(Gpu::open(0).capability() >= 80 ? "" : "the GPU is older than compute capability 8.0");
  }
};

TEST_F(GpuTensor, EveryInstructionMatchesItsModel) {
  const auto checked = run_json("check --op mma -t cuda --rounding nearest,zero,up,down");
  EXPECT_EQ(checked.status, 0) << checked.err;
  EXPECT_EQ(checked.record.at("results").size(), cuda_mma_forms(Gpu::open(0).capability()).size());
  for (const auto& result : checked.record.at("results")) {
    EXPECT_EQ(result.at("origin"), "measured");
    EXPECT_EQ(result.at("model_mismatches"), 0) << result.at("variant");
  }
}

TEST_F(GpuTensor, TheShapesOfTuringGiveTheSameSumsInHalfBlocks) {
  const Gpu& gpu = Gpu::open(0);
  for (const MmaForm& form : cuda_mma_forms(75)) {
    const TensorCore* row = find_tensor_core(gpu.capability(), form);
    SKIP_IF(row != nullptr ? "" : "this GPU is not modelled");
    auto path = row->path;
    path.block = form.length() / 2;
    const auto cases = adversarial_mma_cases(form, 5, 0, 9001);
    EXPECT_TRUE(open_cuda_mma(gpu, form, 75)(cases) == modelled_unit(form, path)(cases))
        << form.input->name;
  }
}

TEST_F(GpuTensor, CublasNarrowsOnlyWhenAsked) {
  const auto checked =
      run_json("check --op matmul -t cublas:pedantic -t cublas:tf32 -t cublas:fp16");
  SKIP_IF(checked.err.find("cuBLAS was not found") == std::string::npos ? ""
                                                                        : "there is no cuBLAS");
  EXPECT_EQ(checked.status, 0) << checked.err;
  EXPECT_EQ(result_for(checked.record, "cublas:pedantic", "matmul f32").at("operand_error"), 0);
  EXPECT_GT(result_for(checked.record, "cublas:tf32", "matmul f32").at("operand_error"), 1e-5);
  EXPECT_EQ(result_for(checked.record, "cublas:fp16", "matmul f32").at("operands"), "f16 nearest");
}

}  // namespace
}  // namespace ulpscope::test
