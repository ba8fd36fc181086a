// Command operator is four small operators, each with a planted bug that -mended takes out.
// `fauxlet explore` has to find each bug, and nothing in a mended one.
package main

import (
	"context"
	"flag"
	"log"
	"os"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/clientcmd"
)

// The time between two rounds, in which a healthy watch catches up with the last one's writes.
const period = 700 * time.Millisecond

var (
	widgets    = schema.GroupVersionResource{Group: "example.com", Version: "v1", Resource: "widgets"}
	configMaps = schema.GroupVersionResource{Version: "v1", Resource: "configmaps"}
	secrets    = schema.GroupVersionResource{Version: "v1", Resource: "secrets"}
	pods       = schema.GroupVersionResource{Version: "v1", Resource: "pods"}
	nodes      = schema.GroupVersionResource{Version: "v1", Resource: "nodes"}
)

type object = unstructured.Unstructured

type cluster struct {
	ctx      context.Context
	client   dynamic.Interface
	caches   map[schema.GroupVersionResource]cache.SharedInformer
	isMended bool
	// The parts that the janitor has made.
	made map[string]bool
}

func main() {
	isMended := flag.Bool("mended", false, "leave the bug out")
	flag.Parse()
	rounds := map[string]func(*cluster) error{"janitor": janitor, "issuer": issuer, "scaler": scaler, "medic": medic}
	round, ok := rounds[flag.Arg(0)]
	if !ok {
		log.Fatal("usage: operator [-mended] janitor|issuer|scaler|medic")
	}
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	if err != nil {
		log.Fatal(err)
	}
	config.QPS = -1
	c := &cluster{
		ctx:      context.Background(),
		client:   dynamic.NewForConfigOrDie(config),
		caches:   map[schema.GroupVersionResource]cache.SharedInformer{},
		isMended: *isMended,
		made:     map[string]bool{},
	}
	for {
		if err := round(c); err != nil {
			log.Print(err)
		}
		time.Sleep(period)
	}
}

func (c *cluster) api(kind schema.GroupVersionResource) dynamic.ResourceInterface {
	if kind == nodes {
		return c.client.Resource(kind)
	}
	return c.client.Resource(kind).Namespace("default")
}

// cached gives the objects of a kind as its watch has shown them so far.
func (c *cluster) cached(kind schema.GroupVersionResource) []*object {
	if c.caches[kind] == nil {
		source := &cache.ListWatch{
			ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
				return c.api(kind).List(ctx, options)
			},
			WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
				return c.api(kind).Watch(ctx, options)
			},
		}
		c.caches[kind] = cache.NewSharedInformer(source, &object{}, 0)
		go c.caches[kind].RunWithContext(c.ctx)
		cache.WaitForCacheSync(c.ctx.Done(), c.caches[kind].HasSynced)
	}
	var all []*object
	for _, item := range c.caches[kind].GetStore().List() {
		all = append(all, item.(*object))
	}
	return all
}

// listed gives them as the API server has them now.
func (c *cluster) listed(kind schema.GroupVersionResource) ([]*object, error) {
	list, err := c.api(kind).List(c.ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	var all []*object
	for i := range list.Items {
		all = append(all, &list.Items[i])
	}
	return all, nil
}

func (c *cluster) create(kind schema.GroupVersionResource, fresh *object) error {
	_, err := c.api(kind).Create(c.ctx, fresh, metav1.CreateOptions{})
	return err
}

// remove deletes an object, but not a later one of its name.
func (c *cluster) remove(kind schema.GroupVersionResource, old *object, grace *int64) error {
	options := metav1.DeleteOptions{GracePeriodSeconds: grace, Preconditions: metav1.NewUIDPreconditions(string(old.GetUID()))}
	return c.api(kind).Delete(c.ctx, old.GetName(), options)
}
