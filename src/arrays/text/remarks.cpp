#include "src/arrays/text/remarks.h"

#include <algorithm>

#include "src/arrays/text/number.h"
#include "src/arrays/text/pattern.h"
#include "support/hash.h"
#include "support/text.h"

namespace ulpscope {
namespace {

// Whatever this matches is not compared, so it takes only what can be nothing else: 10:30 alone
// may be a range, and 1/2/24 three counts. An epoch after "since" and a place in the sky are data.
constexpr std::string_view date_or_time = R"((?x)
  (?(DEFINE)
    (?<year> (?:19|20)\d\d )
    (?<month> 1[0-2] | 0?[1-9] )
    (?<day> [12]\d | 3[01] | 0?[1-9] )
    (?<name> (?i: Jan(?:uary)? | Feb(?:ruary)? | Mar(?:ch)? | Apr(?:il)? | May | June? | July?
      | Aug(?:ust)? | Sep(?:t|tember)? | Oct(?:ober)? | Nov(?:ember)? | Dec(?:ember)? ) \.? )
    (?<weekday> (?i: Mon | Tue | Tues | Wed | Wednes | Thu | Thurs | Fri | Sat | Satur | Sun )
      (?:day)? ,? [ ]{1,2} )
    (?<minutes> (?: [01]?\d | 2[0-3] ) : [0-5]\d )
    (?<seconds> : [0-6]\d (?: \.\d{1,9} )? )
    (?<noon> [ ]? (?i: [AP]M ) )
    (?<zone> (?: Z | [ ] (?: UTC | GMT | [ECMP][SD]T | [CEW]ES?T | [BIJK]ST | AE[SD]T ) )?
      (?: [ ]? [-+] (?: 0\d | 1[0-4] ) :? (?: 00 | 30 | 45 ) )? )
    (?<time> (?&minutes) (?&seconds)? (?&noon)? (?&zone) )
    (?<date> (?&year) [-/.] (?&month) [-/.] (?&day)
      | (?&day) [-/.] (?&day) [-/.] (?&year)
      | (?&day) \.? [- ] (?&name) [- ] (?&year)
      | (?&name) [ ]{1,2} (?&day) ,? [ ] (?&year) ) )
  (?<! [A-Za-z] ) (?i: since (?! [a-z] ) .*
    | (?: R\.?A | Decl? ) (?: \W* J2000 )? [^a-z\d]* (?: \d+ : \d+ : [\d.]+ [^a-z\d]* )+ ) (*SKIP) (*FAIL)
  | (?<! [A-Za-z\d.] )
  (?: (?&weekday)?
      (?: (?&date) (?: (?: [T_] | ,? [ ]{1,2} (?: at[ ] )? ) (?&time) )?
        | (?&name) [ ]{1,2} (?&day) [ ] (?&time) (?: [ ] (?&year) )?
        | (?&day) / (?&day) / \d\d [ ] (?&time) )
    | (?&year) [01]\d [0-3]\d [T_] [0-2]\d [0-5]\d [0-6]\d Z?
    | (?&minutes) (?: (?&seconds) (?&noon)? | (?&noon) ) (?&zone) )
  (?! [A-Za-z\d] | [.:]\d ))";

constexpr std::string_view unit = R"((?x)
  (?(DEFINE)
    (?<symbol> (?: (?: [fpnumckMGT] | \xc2\xb5 | \xce\xbc )?
        (?: m | s | g | K | Pa | J | W | V | A | N | Hz | eV | mol | rad | bar | L | cal )
      | sec | min | h | deg[CF]? | \xc2\xb0[CF]? | atm | erg | ppm | % ) (?: (?: \^ | \*\* )? -?\d )? ) )
  ^ (?: -? | \[ [^]]* \] | \( [^)]* \) | (?: 1/ )? (?&symbol) (?: [ */.] (?&symbol) ){0,5} ) $)";

// Whatever begins or ends a match is no lost number. So "step *** of 5" must not match, nor a row
// whose first field overflowed, nor "****** eV". A comment of asterisks alone is a rule if it is
// in the style of C, or wider than any field.
constexpr std::string_view banner = R"((?x)
  (?(DEFINE) (?<prose> (?! \s* \w+ (?: \s+ -?\d+\.\d+ ){2} )
    [^*]*? (?<! [\w.] ) (?! (?i: nan | inf (?:inity)? ) \b ) [A-Za-z] [ ]? [A-Za-z] ) )
  ^ [^\w*=:]*+ \K (?:
      (?<run> \*{3,}+ ) (?= (?&prose) ) .* [^*=:\s] \s*+ \k<run> (?= [^\w*]* $ )
    | (?<part> \*{3,} ) \*++ (?= (?&prose) ) [^*=:]*+ \k<part> \*{0,2} (?= :? \s* $ )
    | \*{3} (?! \* ) (?= (?&prose) | ,[A-Za-z] )
    | \*{4,}+ (?= (?&prose) ) (?! \s* \S*[a-z]\S* \s* $ | .* \d\.\d ) )
  | ^ \s*+ (?: // | /(?=\*) | \\(?=\*) | (?= [^\w]* \*/ \s* $ ) | [\#!%;Cc] (?= \W* \*{27} ) ) [^\w*]*+ \K
    \* \W* \* (?= [^\w*]* $ )
  | (?<! \S ) (?<tight> \*{3,}+ ) [A-Za-z][A-Za-z ]*+ (?<! [ ] ) \k<tight> (?! \S )
  | (?<= [ ]- ) \*{3,}+ (?= -[ ] ))";

constexpr std::string_view tensor_fact = R"((?x)
    (?: ,[ ] | (?<= [ ] ) ) (?: device='\w+(?::\d+)?' | grad_fn=<[\w:]+> | requires_grad=True )
      (?: , | (?= \) ) )
  | (?<= \] ) ,
  | , (?= [ ] dtype=torch\. ) | dtype=torch\.\w+ \K , )";

std::string blanked(const Pattern& pattern, std::string_view line, std::uint64_t* digest) {
  std::string rest(line);
  for (std::size_t start = 0; const auto found = pattern.find(line, start);) {
    start = static_cast<std::size_t>(found->data() - line.data());
    rest.replace(start, found->size(), found->size(), ' ');
    start += found->size();
    if (digest != nullptr) {
      *digest += hash64(*found);
    }
  }
  return rest;
}

}  // namespace

std::string without_dates(std::string_view line, std::uint64_t* digest) {
  static const Pattern pattern(date_or_time);
  return blanked(pattern, line, digest);
}

std::string as_plain_remark(std::string_view line, char decimal_mark) {
  const auto parts_digits = [&](std::size_t index) {
    return line[index] == ',' && index > 0 && index + 1 < line.size() &&
           is_digit(line[index - 1]) && is_digit(line[index + 1]);
  };
  std::string plain(line);
  for (std::size_t index = 0; decimal_mark == ',' && index < line.size(); ++index) {
    plain[index] = parts_digits(index) ? '.' : line[index];
  }
  plain = without_dates(plain);
  for (std::size_t index = 0; index < line.size(); ++index) {
    if (std::string_view("#*,;|\"").find(plain[index]) != std::string::npos &&
        !(decimal_mark == 0 && parts_digits(index))) {
      plain[index] = ' ';
    }
  }
  return plain;
}

bool may_describe_tensor(std::string_view line) {
  for (auto at = line.find('=', 2); at != line.npos; at = line.find('=', at + 1)) {
    const auto before = line.substr(0, at);
    if (before.ends_with("device") || before.ends_with("grad_fn") ||
        before.ends_with("requires_grad") || before.ends_with("dtype")) {
      return true;
    }
  }
  return line.find("],") != line.npos;
}

std::string without_tensor_facts(std::string_view line) {
  static const Pattern pattern(tensor_fact);
  return blanked(pattern, line, nullptr);
}

bool says_something(std::string_view line) {
  return !(line.starts_with("sep=") && line.size() == 5) &&
         std::ranges::any_of(line, [](char byte) {
           return is_letter(byte) || is_digit(byte) || (byte & 0x80) != 0;
         });
}

bool is_unit(std::string_view text) {
  static const Pattern pattern(unit);
  return pattern.find(text).has_value();
}

std::string folded_name(std::string_view name) {
  std::string folded = lower_case(name);
  const auto bracket = name.find_first_of("([");
  for (const auto* start = std::ranges::find_if_not(name, is_letter); start != name.end();) {
    start = std::find_if(start, name.end(), is_letter);
    const std::string_view word(start, std::find_if_not(start, name.end(), is_letter));
    const auto position = static_cast<std::size_t>(start - name.begin());
    const bool is_known = is_unit(word) || (word.ends_with("Wh") && word.size() == 3);
    // Outside brackets it may be no unit at all, so only milli and mega are kept apart.
    if (position > bracket ? is_known || word.size() <= 2
                           : is_known && word.size() > 1 && folded[position] == 'm') {
      folded.replace(position, word.size(), word);
    }
    start += word.size();
  }
  return folded;
}

std::string_view banner_in(std::string_view line) {
  constexpr std::size_t longest = 512;
  static const Pattern pattern(banner);
  return line.size() > longest ? "" : pattern.find(line).value_or("");
}

}  // namespace ulpscope
