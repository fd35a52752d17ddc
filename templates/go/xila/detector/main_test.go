package main

import (
	"testing"

	"outrigger/xila"
)

func TestWarnsOnlyOfPlainHTTP(t *testing.T) {
	for address, want := range map[string]xila.Verdict{"http://api.example": xila.Warn, "https://api.example": xila.Pass} {
		got, err := detector{}.Evaluate(nil, []xila.Signal{{Type: "url", Value: address}})
		if err != nil || len(got) != 1 || got[0].Verdict != want {
			t.Errorf("%s: got %+v, %v", address, got, err)
		}
	}
}
