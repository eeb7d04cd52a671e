// Package celerity finds the DynamoDB tables of a handler that Celerity deployed, or that
// runs under "celerity dev". It is apart from the driver so that other programs do not link
// the SSM client.
package celerity

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	sdk "github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/dynamodb"
	"github.com/celerity-dsgen/dsgen/runtime/dynamodb/internal/idle"
)

// What Celerity gives a handler.
const (
	linksFile        = "__celerity_resource_links__.json"
	linksPathEnv     = "CELERITY_RESOURCE_LINKS_PATH"
	linksEnv         = "CELERITY_RESOURCE_LINKS"
	storeEnv         = "CELERITY_CONFIG_RESOURCES_STORE_ID"
	localEndpointEnv = "CELERITY_AWS_DYNAMODB_ENDPOINT"
	regionSuffix     = "_region"
)

// Tables maps each datastore's resource name to its table's name or ARN. That is "" where the
// deployment recorded none, and calls on that datastore then fail.
type Tables map[string]string

// Options returns the options that bind a generated package's New to the tables.
func (t Tables) Options() []datastore.Option {
	var options []datastore.Option
	for _, resource := range slices.Sorted(maps.Keys(t)) {
		options = append(options, datastore.WithTable(resource, t[resource]))
	}
	return options
}

// Open returns the application's tables, and a driver that reaches each in its own region with
// the default AWS configuration. It reads the parameter store, so call it once, at the start.
func Open(ctx context.Context, options ...dynamodb.Option) (datastore.Driver, Tables, error) {
	d, tables, err := open(ctx, options)
	if err != nil {
		return nil, nil, fmt.Errorf("find Celerity's tables: %w", err)
	}
	return d, tables, nil
}

func open(ctx context.Context, options []dynamodb.Option) (datastore.Driver, Tables, error) {
	configKeys, err := readLinks()
	if err != nil {
		return nil, nil, err
	}
	cfg, err := config.LoadDefaultConfig(ctx)
	if err != nil {
		return nil, nil, err
	}
	if endpoint := os.Getenv(localEndpointEnv); endpoint != "" {
		client := sdk.NewFromConfig(cfg, idle.Shorten, func(o *sdk.Options) { o.BaseEndpoint = &endpoint })
		return dynamodb.New(client, options...), configKeys, nil
	}
	store := os.Getenv(storeEnv)
	if store == "" {
		return nil, nil, fmt.Errorf("neither %s nor %s is set: link the handler to a datastore in the blueprint", storeEnv, localEndpointEnv)
	}
	parameters, err := readParameters(ctx, cfg, store, configKeys)
	if err != nil {
		return nil, nil, fmt.Errorf("read the parameters under %s: %w", store, err)
	}
	d := regional{dynamodb.New(sdk.NewFromConfig(cfg, idle.Shorten), options...), map[string]*dynamodb.Driver{}}
	tables := Tables{}
	for resource, key := range configKeys {
		name := path.Join(store, key)
		tables[resource] = parameters[name]
		if region := parameters[name+regionSuffix]; region != "" && region != cfg.Region {
			client := sdk.NewFromConfig(cfg, idle.Shorten, func(o *sdk.Options) { o.Region = region })
			d.elsewhere[parameters[name]] = dynamodb.New(client, options...)
		}
	}
	return d, tables, nil
}

// readLinks returns the config key of each datastore. The file comes before the variable, as in Celerity's SDK.
func readLinks() (map[string]string, error) {
	source := cmp.Or(os.Getenv(linksPathEnv), linksFile)
	text, err := os.ReadFile(source)
	if inline := os.Getenv(linksEnv); errors.Is(err, fs.ErrNotExist) && inline != "" {
		source, text = linksEnv, []byte(inline)
	} else if err != nil {
		return nil, fmt.Errorf(`no resource links, which "celerity build" writes and "celerity dev" puts in %s: %w`, linksEnv, err)
	}
	var links map[string]struct{ Type, ConfigKey string }
	if err := json.Unmarshal(text, &links); err != nil {
		return nil, fmt.Errorf("the resource links in %s: %w", source, err)
	}
	keys := map[string]string{}
	for resource, link := range links {
		if link.Type == "datastore" {
			keys[resource] = link.ConfigKey
		}
	}
	return keys, nil
}

// readParameters asks for the datastores' parameters alone, since the store holds other resources' too.
func readParameters(ctx context.Context, cfg aws.Config, store string, configKeys map[string]string) (map[string]string, error) {
	const perRequest = 10
	var names []string
	for _, key := range slices.Compact(slices.Sorted(maps.Values(configKeys))) {
		names = append(names, path.Join(store, key), path.Join(store, key)+regionSuffix)
	}
	client, parameters := ssm.NewFromConfig(cfg), map[string]string{}
	for chunk := range slices.Chunk(names, perRequest) {
		out, err := client.GetParameters(ctx, &ssm.GetParametersInput{Names: chunk, WithDecryption: aws.Bool(true)})
		if err != nil {
			return nil, err
		}
		for _, p := range out.Parameters {
			parameters[aws.ToString(p.Name)] = aws.ToString(p.Value)
		}
	}
	return parameters, nil
}

// regional is the driver of the handler's own region, and those of the tables outside it.
type regional struct {
	*dynamodb.Driver
	elsewhere map[string]*dynamodb.Driver // by table
}

func (r regional) Table(schema driver.Schema) driver.Table {
	return cmp.Or(r.elsewhere[schema.Name], r.Driver).Table(schema)
}
