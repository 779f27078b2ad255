// A controller that keeps each Widget's status up to date, sharded by UID.
package main

import (
	"context"
	"flag"
	"hash/fnv"
	"log"
	"math/big"

	"k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/util/workqueue"
)

const workers = 4

var (
	widgets = schema.GroupVersionResource{Group: "example.com", Version: "v1", Resource: "widgets"}

	kubeconfig = flag.String("kubeconfig", "", "path to a kubeconfig; in a Pod, leave it out")
	selector   = flag.String("shard-selector", "", "asks the server to send only this replica's range")
	start, end = new(big.Int), new(big.Int)
)

func main() {
	flag.TextVar(start, "shard-start", big.NewInt(0), "the first hash of this replica's range")
	flag.TextVar(end, "shard-end", new(big.Int).Lsh(big.NewInt(1), 64), "the first hash after it")
	flag.Parse()

	config, err := clientcmd.BuildConfigFromFlags("", *kubeconfig)
	if err != nil {
		log.Fatal(err)
	}
	// Priority and fairness limits the rate on the server.
	config.QPS = -1
	client := dynamic.NewForConfigOrDie(config)

	// This reaches every page of every list, and every watch.
	withSelector := func(options *metav1.ListOptions) { options.ShardSelector = *selector }
	informer := dynamicinformer.NewFilteredDynamicInformer(client, widgets, metav1.NamespaceAll, 0, nil, withSelector).Informer()

	queue := workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[string]())
	enqueue := func(object any) {
		if widget := object.(*unstructured.Unstructured); owns(widget) {
			queue.Add(cache.MetaObjectToName(widget).String())
		}
	}
	handler := cache.ResourceEventHandlerFuncs{AddFunc: enqueue, UpdateFunc: func(_, object any) { enqueue(object) }}
	if _, err := informer.AddEventHandler(handler); err != nil {
		log.Fatal(err)
	}

	ctx := context.Background()
	for range workers {
		go func() {
			for {
				key, _ := queue.Get()
				if err := reconcile(ctx, client, informer.GetStore(), key); err != nil {
					log.Printf("%s: %v", key, err)
					queue.AddRateLimited(key)
				} else {
					queue.Forget(key)
				}
				queue.Done(key)
			}
		}()
	}
	informer.RunWithContext(ctx)
}

// A server with the gate off ignores the selector and does not say so. Only this check then keeps replicas apart.
func owns(widget *unstructured.Unstructured) bool {
	hash := fnv.New64a()
	hash.Write([]byte(widget.GetUID()))
	position := new(big.Int).SetUint64(hash.Sum64())
	return position.Cmp(start) >= 0 && position.Cmp(end) < 0
}

func reconcile(ctx context.Context, client dynamic.Interface, store cache.Store, key string) error {
	object, exists, err := store.GetByKey(key)
	if err != nil || !exists {
		return err
	}
	widget := object.(*unstructured.Unstructured)
	if observed, _, _ := unstructured.NestedInt64(widget.Object, "status", "observedGeneration"); observed == widget.GetGeneration() {
		return nil
	}
	widget = widget.DeepCopy()
	widget.Object["status"] = map[string]any{"observedGeneration": widget.GetGeneration()}
	_, err = client.Resource(widgets).Namespace(widget.GetNamespace()).UpdateStatus(ctx, widget, metav1.UpdateOptions{})
	// Either way, the event that explains it is on its way.
	if errors.IsConflict(err) || errors.IsNotFound(err) {
		return nil
	}
	return err
}
