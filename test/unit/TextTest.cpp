#include "engine/Protocol.h"
#include "library/Conversion.h"
#include "support/Settings.h"

#include <gtest/gtest.h>

using namespace specc;

namespace {

std::variant<Settings, std::string> parse(std::string Variable) {
  std::array<char *, 2> Environment{Variable.data(), nullptr};
  return parseSettings(Environment.data());
}

TEST(Settings, ToleratesSpacesAndCarriageReturns) {
  EXPECT_EQ(std::get<Settings>(parse("SPECC_SLAVES= 3\r")).Slaves, 3U);
  Predictors Enabled = std::get<Settings>(parse("SPECC_PREDICTORS=last, context")).Enabled;
  EXPECT_TRUE(Enabled.Last && Enabled.Context);
  EXPECT_FALSE(Enabled.Stride);
}

TEST(Settings, NamesABadValue) {
  for (const char *Bad : {"SPECC_SLAVES=-1", "SPECC_SLAVES=1025", "SPECC_POLICY=fast",
                          "SPECC_PREDICTORS=oracle", "SPECC_CHAOS=x", "SPECC_SHARED_MEMORY=2"})
    EXPECT_TRUE(std::get<std::string>(parse(Bad)).starts_with(Bad));
}

TEST(Conversion, ReadsFormats) {
  std::string_view Format = "100%% %-*.3Lf %[]%d] %hhn";
  Conversion First = nextConversion(Format, true).value();
  EXPECT_EQ(First.Options, "-*.3");
  EXPECT_TRUE(First.isFloating() && First.isLongDouble());
  EXPECT_EQ(nextConversion(Format, true).value().Letter, '[');
  EXPECT_EQ(nextConversion(Format, true).value().integerSize(), 1U);
  EXPECT_FALSE(nextConversion(Format, true));
}

TEST(Message, CarriesAResultWhole) {
  TaskResult Sent;
  Sent.Why = "crashes";
  Sent.Writes = {Patch::of(72, "abc", 3)};
  Sent.History = {1, 2};
  auto Received = decode<TaskResult>(encode(MessageKind::Result, Sent));
  EXPECT_EQ(Received.Why, "crashes");
  EXPECT_EQ(Received.Writes.at(0).Mask, maskOf(8, 3));
  EXPECT_EQ(Received.History, Sent.History);
}

} // namespace
