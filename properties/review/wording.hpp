#pragma once

#include <array>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "properties/review/review.hpp"

namespace lastseat::properties {

inline constexpr std::string_view review_caveat =
    "What was tested is lastseat's implementation of each design, on a simulated database, network "
    "and payment provider. A pass speaks for the design, and not for any other code that follows "
    "it. Faults fire far more often here than in production, so no count is a probability.";

struct GradeLegend {
  Grade grade;
  std::string_view word;
  std::string_view meaning;
};

inline constexpr std::array<GradeLegend, 5> grade_legends = {{
    {Grade::proved, "proved",
     "It cannot break within the bounds stated for the design: every order of events was explored, "
     "and some gave it a case to judge. No seed broke it either."},
    {Grade::unbroken, "not broken",
     "That many random sales gave it a case to judge, and none broke it. This is evidence, not "
     "proof."},
    {Grade::not_exercised, "not exercised",
     "No sale gave it anything to judge, or the design's sales were inconclusive, so nothing is "
     "known."},
    {Grade::violated, "violated", "A sale broke it. The link leads to that sale's story."},
    {Grade::unreviewed, "not reviewed", "The review ended before it reached this design."},
}};

const GradeLegend& legend_of(Grade grade);

std::vector<GradeLegend> legends_in(const Review& review);

// What "proved" takes for granted, or nothing if nothing was proved.
std::string proof_assumptions(const Review& review);

std::vector<PropertyInfo> columns_of(const Review& review);
// A sentence that names the others, or nothing.
std::string properties_left_out(const Review& review);

// What to say under the table.
std::string table_notes(const Review& review);

// How many designs broke a property, and which broke none.
std::string review_headline(const Review& review);

std::string row_title(const ReviewRow& row);

// "2 buyers, 1 seat, 1 fault, 1 detour"
std::string bounds_text(const Proof& proof);

// For a row with no proof: "no proof, as no search was completed".
std::string why_no_proof(const ReviewRow& row);

// A label and a text for each of: its settings, its faults, and what was tried.
std::vector<std::pair<std::string, std::string>> row_facts(const ReviewRow& row);

std::string row_commands(const ReviewRow& row);

// What to say under a row's title: how it was run, what it takes to break it, and what was proved.
std::vector<std::string> row_notes(const Review& review, const ReviewRow& row);

inline constexpr std::array<std::string_view, 3> cost_names = {
    "statements a hold", "retries in 100 holds", "late refunds in 100 holds"};
std::array<std::string, 3> costs_of(const ReviewRow& row);

// One run may break several properties. They share the story that goes furthest.
const Finding& story_for(const ReviewRow& row, const Finding& finding);
std::string story_title(const ReviewRow& row, const Finding& story);
std::string story_of(const ReviewRow& row, const Finding& finding);

std::string anchor_of(const Review& review, const ReviewRow& row, const Finding* finding = nullptr);

}  // namespace lastseat::properties
