#include "src/output/record_json.h"

#include "src/commands/audit/record/record.h"

namespace ulpscope::audit {

template <class Visit>
void for_each_key(Request& request, const Visit& visit) {
  ulpscope::for_each_key<FunctionRequest>(request, visit);
  visit({"config"}, request.config);
  visit({"cases"}, request.cases);
  visit({"seconds"}, request.seconds);
  visit({"study"}, request.study);
  visit({"opt_levels"}, request.opt_levels);
  visit({"flags"}, request.flags);
}

void write_json(const JsonOut& out, const BitsByName& values) {
  out.make_object();
  for (const auto& [name, bits, is_array] : values.all) {
    if (is_array) {
      ulpscope::write_json(out.add_member(name), bits);
    } else {
      out.add_member(name).put(bits.front());
    }
  }
}

void read_json(const JsonIn& in, BitsByName& values) {
  for (const auto& name : in.keys()) {
    const JsonIn value = in.member(name);
    auto& named = values.all.emplace_back(NamedBits{name, {}, value.is_list()});
    if (named.is_array) {
      ulpscope::read_json(value, named.bits);
    } else {
      value.get(named.bits.emplace_back());
    }
  }
}

}  // namespace ulpscope::audit

namespace ulpscope {

template std::string record_as_json(const audit::Record&);
template audit::Record record_from_json(const std::string&);

}  // namespace ulpscope
