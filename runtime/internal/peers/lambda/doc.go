// Package lambda tests package change with the types of aws-lambda-go, which applications need not download.
package lambda
