package dynamodb

import (
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// ClientOf returns the client of a driver from datastore.Open.
func ClientOf(d driver.Driver) *dynamodb.Client { return d.(*Driver).client }
