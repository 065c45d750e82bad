package task

import "math"

// Spend is what an agent's requests to its model have used.
type Spend struct {
	InputTokens  int64    `json:"input_tokens"` // those read from a cache too
	OutputTokens int64    `json:"output_tokens"`
	CostUSD      *float64 `json:"cost_usd,omitempty"` // nil unless the agent reports it
}

// maxSpend bounds each figure, so that no sum overflows and JSON can hold it exactly.
const maxSpend = 1 << 53

// Plus is the sum of two amounts.
func (s Spend) Plus(more Spend) Spend {
	s.InputTokens = bounded(bounded(s.InputTokens) + bounded(more.InputTokens))
	s.OutputTokens = bounded(bounded(s.OutputTokens) + bounded(more.OutputTokens))
	if more.CostUSD != nil {
		s.CostUSD = dollars(s.cost() + more.cost())
	}
	return s
}

// Since is what was spent between an earlier running total and this one.
func (s Spend) Since(earlier Spend) Spend {
	spent := Spend{
		InputTokens:  growth(earlier.InputTokens, s.InputTokens),
		OutputTokens: growth(earlier.OutputTokens, s.OutputTokens),
	}
	if s.CostUSD != nil {
		spent.CostUSD = dollars(growth(earlier.cost(), s.cost()))
	}
	return spent
}

// Beyond is what s has more than other, in each figure.
func (s Spend) Beyond(other Spend) Spend {
	excess := Spend{
		InputTokens:  bounded(s.InputTokens - other.InputTokens),
		OutputTokens: bounded(s.OutputTokens - other.OutputTokens),
	}
	if s.CostUSD != nil {
		excess.CostUSD = dollars(s.cost() - other.cost())
	}
	return excess
}

// Updated is a running total with the figures that a later one gives replaced.
func (s Spend) Updated(later Spend) Spend {
	if later.InputTokens > 0 {
		s.InputTokens = later.InputTokens
	}
	if later.OutputTokens > 0 {
		s.OutputTokens = later.OutputTokens
	}
	if later.cost() > 0 || later.CostUSD != nil && s.CostUSD == nil {
		s.CostUSD = dollars(later.cost())
	}
	return s
}

func (s Spend) cost() float64 {
	if s.CostUSD == nil {
		return 0
	}
	return bounded(*s.CostUSD)
}

// growth takes a total that has fallen for one that began again at zero.
func growth[N int64 | float64](earlier, later N) N {
	if later < earlier {
		return bounded(later)
	}
	return bounded(later - earlier)
}

func bounded[N int64 | float64](n N) N {
	if n > 0 { // false for NaN too
		return min(n, maxSpend)
	}
	return 0
}

// dollars rounds away the noise that binary fractions leave in a sum.
func dollars(amount float64) *float64 {
	const precision = 1e9
	return new(math.Round(bounded(amount)*precision) / precision)
}
