package chart

import (
	"strings"
	"testing"

	"gonum.org/v1/plot"
)

func TestTicks(t *testing.T) {
	for _, c := range []struct {
		ticker    plot.Ticker
		low, high float64
		expected  string
	}{
		{linearTicks{}, 0, 1.85, "0.0 0.5 1.0 1.5"},
		{linearTicks{}, -0.3, 0.3, "−0.3 −0.2 −0.1 0.0 0.1 0.2 0.3"},
		{linearTicks{}, -0.04, 40, "0 10 20 30 40"},
		{linearTicks{}, 0, 2.6e-18, "0 5e−19 1e−18 1.5e−18 2e−18 2.5e−18"},
		{logTicks{}, 0.15, 6, "0.2 0.5 1 2 5"},
	} {
		var labels []string
		for _, tick := range c.ticker.Ticks(c.low, c.high) {
			labels = append(labels, strings.Fields(tick.Label)...)
		}
		if got := strings.Join(labels, " "); got != c.expected {
			t.Errorf("from %v to %v: got %s, expected %s", c.low, c.high, got, c.expected)
		}
	}
}
