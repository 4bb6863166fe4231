package leaderboard

// A Measure is a number that a run may have. MB is 10⁶ bytes.
type Measure uint8

// The measures.
const (
	PrefillS     Measure = iota // seconds to the first token
	PrefillTPS                  // prompt tokens per second
	DecodeTPS                   // generated tokens per second after the first
	TotalTPS                    // generated tokens per second of a whole server
	E2ES                        // seconds for the whole request
	E2ETPS                      // generated tokens per second over the whole request
	PerTokenS                   // seconds per generated token after the first
	PrefillP99S                 // 99th percentile of PrefillS
	PerTokenP99S                // 99th percentile of PerTokenS
	RequestsPerS                // requests that a server completes per second
	MemoryMB                    // peak memory allocated
	ReservedMB                  // peak memory held by the allocator
	UsedMB                      // peak memory in use on the device
	WeightsMB                   // size of the weights
	TokensPerKWh                // generated tokens per kilowatt-hour
	Cost                        // price of a million generated tokens; see Run.Price
	Score                       // quality of the model
	ParamsB                     // billions of parameters
	Loss                        // quality of the model where less is better, such as perplexity
	measureCount
)

// HigherIsBetter says which way a measure ranks. A smaller model counts as the better one.
func (m Measure) HigherIsBetter() bool {
	switch m {
	case PrefillTPS, DecodeTPS, TotalTPS, E2ETPS, RequestsPerS, TokensPerKWh, Score:
		return true
	}
	return false
}
