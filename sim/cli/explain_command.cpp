#include "squall/reports/render.hpp"
#include "squall/reports/tables.hpp"
#include "squall/sim/cli/inputs.hpp"
#include "squall/sim/cli/outputs.hpp"
#include "squall/sim/explain/explain.hpp"
#include "squall/sim/system/interrupt.hpp"

namespace squall::sim {

ExitStatus explain_command(const Arguments& arguments) {
  const std::string& name = arguments.files.at(0);
  const Study study = load_named_study(name, arguments);
  check_outputs(arguments, inputs_of(study, name));
  ProgressBar bar;
  const Batch batch{.jobs = jobs_of(arguments), .progress = bar.callback()};
  const std::vector<Explanation> explanations =
      blaming(name, [&] { return explain(study, arguments.overrides, batch); });
  reports::Result result = run_study(study, {.jobs = batch.jobs});
  if (result.partial) throw Interrupted();
  bar.clear();

  result.recipe = recipe_for("explain", study);
  std::string text;
  if (const reports::Table feel = feel_table(result); !feel.rows.empty())
    text = feel.title + "\n" + to_text(feel);
  for (const Explanation& explanation : explanations) {
    result.sections.push_back(to_section(explanation));
    text += (text.empty() ? "" : "\n\n") + reports::to_terminal(result.sections.back());
  }
  if (study.first().rank_by.empty())
    text +=
        "\nTo explain another figure, such as a flow's freezes: --set "
        "rank_by=flows.NAME.freezes.per_minute\n";
  if (result.failed()) text += "\nA property or an expectation failed; squall run says which.\n";
  write_outputs(arguments, result, to_json(explanations));
  say(arguments, text);
  return result.failed() ? something_failed : all_held;
}

}  // namespace squall::sim
