#ifndef MSGM_CORE_BASE_TUNING_H
#define MSGM_CORE_BASE_TUNING_H

#include <array>

#include "core/base/types.h"

// Every statistical constant of the estimator, with its reason. Block sizes, sample sizes, search
// widths and solver tolerances, which change the time and hardly the answer, stand beside their
// loops.
namespace msgm::tuning {

// Series --------------------------------------------------------------------------------------

// Standard deviations past which a value is left out of a robust scale: 0.3% of a Gaussian's.
constexpr double kTrim = 3;
// The same for cutting a level back. Floods are real, so only spikes should reach it.
constexpr double kLevelClip = 5;
// A random walk must still have a finite variance.
constexpr double kMostPersistence = 0.9999;
// A series' own past: so many single lags, and then widening blocks up to the longest.
constexpr Index kSingleLags = 4;
constexpr Index kLongestMemory = 64;
// The fewest rows for each weight, lag or correlation that is estimated from them.
constexpr Index kRowsPerLag = 8;
// A spectral line's height over its surroundings. Noise reaches it about once in a million
// frequencies, and a weaker cycle is too faint to make a link.
constexpr double kLineHeight = 50;
// A spike has at most so many readings, and stands so many large changes from those around it. It
// is not believed if it also jumps so many times as far as any other reading of the site does.
constexpr Index kLongestSpike = 3;
constexpr double kSpikeHeight = 5;
constexpr double kSpikeJump = 4;
// The readings that show how far a site can jump, and over which a recent jump is remembered.
constexpr double kJumpMemory = 100;
// Enough for the main tides and their overtones.
constexpr Index kMostCycles = 12;

// Zones ---------------------------------------------------------------------------------------

// Storms tell zones apart, so they count for more here than in the tests of links.
constexpr double kZoningClip = 4;
// The share of a site's persistence that is put back, as zone mates respond a step or two apart.
constexpr double kSmoothing = 0.7;
// The chance that any pair of unrelated sites passes as related.
constexpr double kFalseAlarm = 0.02;
// However short the record, a site this close to a zone's signal is not taken for noise.
constexpr double kEvidentFit = 0.3;
// A site below this share of the median site's fit may belong to a zone that the sample missed.
constexpr double kPoorFit = 0.75;
// A site that is read out of step with another is taken to keep this much of their correlation at
// least, or noise would be multiplied without bound.
constexpr double kLeastAttainable = 0.3;
// The size of the steps that a continuous field shows by chance, which a gap must exceed.
constexpr double kFieldGap = 0.5;
// The similarity that a zone should keep; zones under a strong shared driver join at about 0.6.
// And the rows that each zone needs.
constexpr double kZoneSimilarity = 0.75;
constexpr Index kRowsPerZone = 20;
// More zones than this are not chosen, as the filter's cost grows with their cube.
constexpr Index kMostZones = 64;

// Links ---------------------------------------------------------------------------------------

// A zone's patterns: a gradient each way across it and one bend, from a sample of its sites.
constexpr Index kPatterns = 3;
constexpr Index kPatternSites = 40;
// Half of the error rate goes to delays below this many steps.
constexpr double kUsualDelay = 20;
// A narrower Gaussian is a single lag, and a wider one for its delay would reach lag 0.
constexpr double kLeastWidth = 0.35;
constexpr double kWidest = 0.33;
// The widths tried at one delay are worth so many independent tests.
constexpr double kWidthsSearched = 2;
// The level must rise by so many standard errors before its patterns count.
constexpr double kLeastSignal = 1.5;
// The links that a zone has, or in a forest chooses among, in the count of discoveries.
constexpr Index kFewLinks = 3;
// The most links into one zone.
constexpr Index kMostHumps = 12;
// Zones whose innovations correlate more than this cannot be told apart as senders.
constexpr double kTwins = 0.9;
// The share of a path that can leak past the zones along it.
constexpr double kEcho = 0.5;
// The prior on a reservoir's mean lag: this share of the receiver's own memory, which slow forcing
// lengthens, and this standard deviation of its log.
constexpr double kStoredShare = 0.7;
constexpr double kReservoirSpread = 0.4;
// The error in a kernel's mean from its unknown skew, in units of variance over delay.
constexpr double kSkewError = 0.5;

// Shared forcing. These were chosen on measured sites between which no water flows, with and
// without added transport, and on simulated zones under one driver. ---------------------------

// The other zones stand for the forcing: at so many lags, and as a mean over so many rows.
constexpr Index kCommonLags = 2;
constexpr double kSlowForcing = 32;
// A hump at a shorter delay needs a dip before it, to this share of its height.
constexpr double kClearDelay = 3;
constexpr double kDeadTime = 0.5;
// The series of other zones that are taken out of a sender, to leave its own part.
constexpr Index kProxies = 12;
// On that part a link is so many standard deviations clear of chance and of the correlation that
// uneven rain leaves, which scales with kBackground.
constexpr double kOwnEvidence = 2.5;
constexpr double kBackground = 0.053;
// The standard score that a link keeps in the transfer function, as the best of many tried.
constexpr double kConfirm = 4;
// A response whose mean lag is so many times its delay has no delay to speak of.
constexpr double kMostStored = 10;
// A driver's eigenvalue over sqrt(zones / rows); chance gives 2.
constexpr double kDriverEdge = 3;

// Rivers --------------------------------------------------------------------------------------

// Two gauges at one weir must not outweigh all other evidence.
constexpr double kMostCorrelation = 0.995;
// Rises past so many robust standard deviations count by their logarithm.
constexpr double kRiseKnee = 1;
// Keeps partial correlations finite along a main stem, whose gauges are nearly collinear.
constexpr double kPartialRidge = 0.02;
// The standard score of a correlation that is beyond chance, as the best of about 100 lags.
constexpr double kRelated = 4;
// Nearer than this, in spacings of the gauges, distance tells nothing more.
constexpr double kLeastDistance = 0.3;
// A detour and a lead of these sizes are as good as any larger one.
constexpr double kClearDetour = 0.3;
constexpr double kClearLead = 0.2;
// Values are discharges if their log means vary so many times more than their log coefficients of
// variation do, plus a least scatter.
constexpr double kVolumeContrast = 2;
constexpr double kLeastScatter = 0.05;
// Gauges disagree by about a tenth, so a smaller growth in flow says little.
constexpr double kGaugeError = 0.1;
// The weights of a link's log odds, for water levels and for discharges. They maximise the
// likelihood of ten public river networks and of simulated ones.
struct LinkOdds {
  double base, similarity, lead, distance, detour, partial, growth, main_stem;
};
constexpr LinkOdds kLevelOdds{0.6, 7, 2.7, -3.4, 4.6, 4.8, 0, 0};
constexpr LinkOdds kVolumeOdds{-2.8, 2.2, 1.8, -1.8, 0.8, 5.6, 1.1, 0.6};
// A tributary's distance counts this much to the reach, and the rest to the gauge: rivers bend.
constexpr double kJoin = 0.75;
// The log odds against each further inflow of a level gauge, most of which lie along one river.
constexpr double kConfluence = 3;

// Responses to inputs -------------------------------------------------------------------------

// The prior on a gamma kernel's log shape, for about an exponential to a dead time's hump, and on
// its log mean, which only keeps a mean that the record cannot see from running away.
constexpr double kUsualLogShape = 0.3;
constexpr double kLogShapeSpread = 1;
constexpr double kLogMeanSpread = 3;
// The shapes tried for one input are worth so many tests.
constexpr double kShapesSearched = 10;
// A real response is not quite a gamma kernel, which leaves this share of error in its mean lag and
// a quarter of it in its gain.
constexpr double kKernelError = 0.02;
// The soil stores that are tried: capacities in steps of mean rain, from a thin soil to a deep one,
// and mean potential evaporation over mean rain, from a wet climate to a dry one.
constexpr std::array<double, 3> kSoilCapacities{10, 30, 100};
constexpr std::array<double, 3> kSoilDemands{0.4, 0.8, 1.6};

// Forecasts -----------------------------------------------------------------------------------

// The latest origins whose errors set the fall-back to persistence, and the intervals' reach. A
// flood leaves the first within weeks, and the second has 20 origins in each tail of a 90% one.
constexpr Index kFallBackRows = 200;
constexpr Index kCalibrationRows = 400;
// Past so many steps ahead, those windows hold too few separate errors.
constexpr Index kReviewedSteps = 64;
// The standard errors by which persistence must win before a forecast moves towards it.
constexpr double kFallBackErrors = 1.5;
// A change of so many times its root mean square is beyond those that the dynamics were fitted on.
constexpr double kLargestShock = 10;
// The half-lives of a one-step error in the volatility: for a flood's onset, and for its spell.
constexpr double kSuddenRows = 1.5;
constexpr double kSettledRows = 30;
// Beside the spell's weight of 1 in the volatility one step ahead: the onset's, and the model's
// own. These four were chosen by the interval score on 16 records.
constexpr double kSuddenWeight = 1.5;
constexpr double kModelWeight = 0.15;
// The origins that the Gaussian quantile is worth.
constexpr double kPriorOrigins = 5;

// Sensor faults -------------------------------------------------------------------------------

// A spell is tested for residuals so many times their usual size.
constexpr double kFaultRatio = 2.5;
// Its log likelihood ratio must reach this, after allowing for autocorrelation. A sound record of a
// million values reaches about 14 by chance, and more where its residuals come in bursts.
constexpr double kFaultEvidence = 25;
// A smaller error than this, in standard deviations of the site, is not worth a visit.
constexpr double kLeastFault = 0.15;
// So many equal readings are a stuck sensor, if the site should have moved.
constexpr Index kStuckReadings = 12;

// Places without a sensor ---------------------------------------------------------------------

// Kriging reads the nearest sites now, as farther ones are screened by them; the very nearest a row
// either side, which averages their noise; and those nearest to the place's path when its water or
// air passed them. A distance along that path counts for this share of one across it.
constexpr Index kNearestSites = 20;
constexpr Index kSitesAround = 4;
constexpr Index kSitesOnPath = 12;
constexpr double kPathDistance = 0.3;
// The centres of the prior on the covariance's parameters, in the order of sensors/places.cpp: a
// smooth field with a little noise, and a frozen one that moves. Its variance in their logs only
// keeps a few sites from deciding everything.
constexpr std::array<double, 7> kStandingField{10, 30, 10, 30, 0.03, 0.03, 0.2};
constexpr std::array<double, 7> kMovingField{10, 30, 10, 100, 0.003, 0.003, 10};
constexpr double kKrigingSpread = 20;
// The sites that the record's mean error is worth, beside those left out in one row.
constexpr double kPriorSites = 3;

// Sizes ---------------------------------------------------------------------------------------

// The longest delay searched: 64 hours of a 15-minute record. The paper's estimator pays for each
// lag of each pair, and has the paper's own number.
constexpr Index kLongestDelay = 256;
constexpr Index kPaperDelay = 40;
// The most local weights of a site and the longest local lag, a day of an hourly record.
constexpr Index kLocalWeights = 240;
constexpr Index kLongestLocalLag = 24;
// A further local lag must lower the variance by this share, whatever the length of the record.
constexpr double kLagWorth = 0.002;

// Training ------------------------------------------------------------------------------------

// The prior on a series' own weights: a standard deviation of 2 at lag 1 and of 0.5 after it.
constexpr double kFirstLagPrecision = 0.25;
constexpr double kLaterLagPrecision = 4;
// A neighbour's threshold in standard errors: one that few of 30 reach by chance, down to chance
// itself where most neighbours matter.
constexpr double kSureNeighbour = 3.5;
// A site loads on a second zone only if it correlates with it by this much.
constexpr double kForeignLoading = 0.2;
// The shrinkage of a link's own Gaussian, in standard errors. The link has passed its test.
constexpr double kShapePull = 0.25;
// A link that has been shown keeps a weight above 0.
constexpr double kLeastWeight = 1e-3;
// Variances stay above these: absolutely, and as a share of the start's. Otherwise the likelihood
// grows without bound as a zone's signal closes in on one site.
constexpr double kLeastNoise = 1e-8;
constexpr double kStartNoise = 0.01;
// The nearest sites whose noise a site's may follow.
constexpr Index kSameTimeSources = 15;
// A stable model forgets within 5000 steps.
constexpr double kLargestRadius = 0.9998;
// The paper's lambda1, in standard errors of a Gaussian kernel. It was chosen on simulated
// aquifers.
constexpr double kPaperLambda1 = 5;

}  // namespace msgm::tuning

#endif
