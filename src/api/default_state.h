#pragma once

#include <mpfr.h>

#include <cerrno>
#include <cfenv>
#include <clocale>

namespace ulpscope::v1 {

/// Gives this thread the state that the reference was written for, and then the caller's back.
class DefaultState {
 public:
  DefaultState() {
    static const locale_t plain = ::newlocale(LC_ALL_MASK, "C", nullptr);
    locale_ = ::uselocale(plain);
    std::fegetenv(&environment_);
    // In glibc this also turns off flush-to-zero and traps.
    std::fesetenv(FE_DFL_ENV);
    mpfr_set_emin(MPFR_EMIN_DEFAULT);
    mpfr_set_emax(MPFR_EMAX_DEFAULT);
  }
  DefaultState(const DefaultState&) = delete;
  DefaultState& operator=(const DefaultState&) = delete;
  ~DefaultState() {
    mpfr_set_emin(min_exponent_);
    mpfr_set_emax(max_exponent_);
    mpfr_flags_restore(flags_, MPFR_FLAGS_ALL);
    std::fesetenv(&environment_);
    ::uselocale(locale_);
    errno = error_number_;
  }

 private:
  int error_number_ = errno;
  mpfr_exp_t min_exponent_ = mpfr_get_emin();
  mpfr_exp_t max_exponent_ = mpfr_get_emax();
  mpfr_flags_t flags_ = mpfr_flags_save();
  locale_t locale_;
  std::fenv_t environment_;
};

}  // namespace ulpscope::v1
