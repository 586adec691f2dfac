#ifndef MSGM_CORE_BASE_TUNING_H
#define MSGM_CORE_BASE_TUNING_H

#include "core/base/types.h"

// Every statistical constant of the estimator, with its reason. Block sizes and solver tolerances,
// which change the time and not the answer, stand beside their loops.
namespace msgm::tuning {

// Series
constexpr double kTrim = 3;
constexpr double kLevelClip = 5;
constexpr double kMostPersistence = 0.9999;
constexpr double kNoiseFree = 1e-5;
constexpr Index kLongestMemory = 64;
constexpr Index kSingleLags = 4;

constexpr double kLineHeight = 50;
constexpr double kFewestCycles = 3;
constexpr Index kMostCycles = 12;

// Zones
constexpr double kZoningClip = 4;
constexpr double kSmoothing = 0.7;

constexpr Index kSparseSpacing = 4;
constexpr double kFewestSharedRows = 5;
constexpr double kAmpleRows = 100;
constexpr double kFalseAlarm = 0.02;
constexpr double kPlainCorrelation = 0.5;
constexpr double kPoorFit = 0.75;
constexpr double kEvidentFit = 0.3;
constexpr double kMirrorShare = 0.5;
constexpr Index kMostZones = 64;
constexpr Index kRowsPerZone = 20;
constexpr double kWideGap = 1.65;
constexpr double kOneSignal = 0.8;
constexpr double kLooseSignal = 0.55;
constexpr double kZoneSimilarity = 0.75;
constexpr double kLeastOffset = 0.2;
constexpr double kLeastGap = 0.15;
constexpr double kFieldGap = 0.5;

// Links
constexpr double kDriverPersistence = 0.9;
constexpr double kLeastScatter = 0.05;
constexpr double kGaugeError = 0.1;
constexpr Index kPatterns = 3;
constexpr Index kPatternSites = 40;
constexpr double kUsualDelay = 20;
constexpr double kLeastWidth = 0.35;
constexpr double kWidthsSearched = 3;
constexpr double kLeastSignal = 1.5;
constexpr double kLinksPerZone = 3;
constexpr Index kMostHumps = 12;
constexpr double kDeadTime = 0.5;
constexpr Index kProxies = 12;
constexpr double kBackground = 0.053;
constexpr double kClearDelay = 3;
constexpr double kSlowForcing = 32;
constexpr Index kCommonLags = 2;
constexpr double kConfirm = 4;
constexpr double kWidest = 0.33;
constexpr Index kForestChoices = 3;
constexpr double kGainKept = 0.5;
constexpr double kOwnEvidence = 2.5;
constexpr double kDelayVaries = 0.3;
constexpr double kSkewError = 0.3;
constexpr double kTwins = 0.9;
constexpr double kEcho = 0.5;
constexpr Index kLongestEcho = 4;
constexpr Index kMostDrivers = 3;
constexpr double kDriverEdge = 3;

// Rivers
constexpr double kMostCorrelation = 0.995;
constexpr double kRiseKnee = 1;
constexpr double kPartialRidge = 0.02;
constexpr double kRelated = 4;
constexpr double kLeastDistance = 0.3;
constexpr double kClearDetour = 0.3;
constexpr double kVolumeContrast = 2;
constexpr double kSizesAgree = -0.5;
constexpr double kClearLead = 0.2;
constexpr Index kPartners = 16;
struct LinkOdds {
  double base, similarity, lead, distance, detour, partial, growth, main_stem;
};
constexpr LinkOdds kLevelOdds{0.6, 7, 2.7, -3.4, 4.6, 4.8, 0, 0};
constexpr LinkOdds kVolumeOdds{-2.8, 2.2, 1.8, -1.8, 0.8, 5.6, 1.1, 0.6};
constexpr double kJoin = 0.75;
constexpr double kMostStored = 10;
constexpr double kConfluence = 3;

// Sizes
constexpr Index kLongestDelay = 256;
constexpr Index kRowsPerLag = 8;
constexpr Index kPaperDelay = 40;
constexpr Index kLocalWeights = 240;
constexpr Index kLongestLocalLag = 24;
constexpr double kLagWorth = 0.002;

// Training
constexpr double kFirstLagPrecision = 0.25;
constexpr double kLaterLagPrecision = 4;
constexpr double kSureNeighbour = 3.5;
constexpr double kDenseNeighbour = 1;
constexpr double kForeignLoading = 0.2;
constexpr double kShapePull = 0.25;
constexpr double kLeastWeight = 1e-3;
constexpr double kLeastNoise = 1e-8;
constexpr double kStartNoise = 0.01;
constexpr Index kSameTimeSources = 15;
constexpr double kDrawTolerance = 0.1;
constexpr Index kDrawIterations = 30;
constexpr double kLargestRadius = 0.9998;
constexpr double kPaperLambda1 = 5;

}  // namespace msgm::tuning

#endif
