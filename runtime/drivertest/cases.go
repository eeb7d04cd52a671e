package drivertest

import (
	"errors"
	"fmt"
	"slices"
)

// A testCase checks one clause of a rule. Its name is what [Harness.Skip] refers to.
type testCase struct {
	name string
	run  func(*env)
}

func allCases() []testCase {
	return slices.Concat(
		keyCases, valueCases, readCases, indexCases, pageCases, cursorCases, conditionCases,
		writeCases, updateCases, batchCases, atomicCases, modifyCases, onceCases, errorCases,
		limitCases, tableCases, entityCases, tagCases, composedCases, foreignCases, typeCases, abilityCases,
		editCases, returningCases, transactionCases, countCases, optionCases, composedOperationCases,
		retryCases, concurrencyCases, differentialCases, cancelCases, faultCases, bankCases,
	)
}

// check finds mistakes in a harness that would otherwise leave cases out unnoticed.
func (h Harness) check() error {
	var errs []error
	if h.Open == nil {
		errs = append(errs, errors.New("drivertest: Harness.Open is nil"))
	}
	if (h.Addr == "") != (h.OpenAt == nil) || (h.Throttle != nil && h.OpenAt == nil) {
		errs = append(errs, errors.New("drivertest: the proxy needs both Harness.Addr and Harness.OpenAt"))
	}
	cases := allCases()
	for name, defect := range h.Skip {
		if !slices.ContainsFunc(cases, func(c testCase) bool { return c.name == name }) {
			errs = append(errs, fmt.Errorf("drivertest: Harness.Skip names %q, which is no case", name))
		} else if defect == "" {
			errs = append(errs, fmt.Errorf("drivertest: Harness.Skip gives no reason for %q", name))
		}
	}
	return errors.Join(errs...)
}
