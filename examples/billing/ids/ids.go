// Package ids has the application's own types, which the blueprint names with go:type.
package ids

// TenantID names a tenant.
type TenantID string
