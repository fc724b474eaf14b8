package chart

import (
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/plot"
)

// linearTicks labels up to eight multiples of 1, 2 or 5 times a power of ten.
// plot.DefaultTicks often labels only three, and mislabels a very short axis.
type linearTicks struct{}

func (linearTicks) Ticks(low, high float64) (ticks []plot.Tick) {
	minStep := (high - low) / 7.5
	if minStep < 1e-3*max(high, -low) || minStep < 1e-3 && minStep > 1e-6 { // Long labels need more space.
		minStep *= 1.5
	}
	exponent := int(math.Floor(math.Log10(minStep)))
	step := math.Pow10(exponent)
	switch {
	case minStep <= 2*step:
		step *= 2
	case minStep <= 5*step:
		step *= 5
	default:
		step, exponent = 10*step, exponent+1
	}
	first := math.Ceil(low/step - 1e-9)
	for i := range 8 {
		value := (first + float64(i)) * step
		if value > high+1e-9*step {
			break
		}
		label := fmt.Sprintf("%.*f", max(-exponent, 0), value)
		if exponent < -5 || exponent > 5 {
			label = fmt.Sprintf("%.6g", value)
		}
		ticks = append(ticks, plot.Tick{Value: min(max(value, low), high), Label: strings.ReplaceAll(label, "-", "−")})
	}
	return ticks
}

// logTicks labels 1, 2 and 5 on a short axis, where plot.LogTicks may label nothing at all.
type logTicks struct{}

func (logTicks) Ticks(low, high float64) (ticks []plot.Tick) {
	decades := math.Log10(high / low)
	labelInterval := 1 + int(decades/7)
	for exponent := int(math.Floor(math.Log10(low))); math.Pow10(exponent) <= high; exponent++ {
		for digit := 1; digit <= 9; digit++ {
			tick := plot.Tick{Value: float64(digit) * math.Pow10(exponent)}
			if digit == 1 && exponent%labelInterval == 0 || decades < 2.5 && (digit == 2 || digit == 5) || decades < 0.7 {
				tick.Label = fmt.Sprintf("%.6g", tick.Value)
			}
			if tick.Value >= low && tick.Value <= high && (digit == 1 || labelInterval == 1) {
				ticks = append(ticks, tick)
			}
		}
	}
	return ticks
}
