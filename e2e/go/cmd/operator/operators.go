package main

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

const ownerLabel = "example.com/widget"

func size(widget *object) int {
	count, _, _ := unstructured.NestedInt64(widget.Object, "spec", "size")
	return int(count)
}

func child(widget *object, kind, name string) *object {
	fresh := &object{Object: map[string]any{"apiVersion": "v1", "kind": kind}}
	fresh.SetName(name)
	fresh.SetLabels(map[string]string{ownerLabel: widget.GetName()})
	return fresh
}

func has(all []*object, name string) bool {
	return slices.ContainsFunc(all, func(it *object) bool { return it.GetName() == name })
}

// janitor keeps a ConfigMap for each part of a widget.
// The bug: it knows only from memory which ones are its own to remove.
func janitor(c *cluster) error {
	wanted, present := map[string]bool{}, c.cached(configMaps)
	for _, widget := range c.cached(widgets) {
		for part := range size(widget) {
			name := fmt.Sprintf("%s-part-%d", widget.GetName(), part)
			wanted[name] = true
			if !has(present, name) {
				c.made[name] = true
				if err := c.create(configMaps, child(widget, "ConfigMap", name)); err != nil {
					return err
				}
			}
		}
	}
	for _, part := range present {
		isOwn := c.made[part.GetName()] || c.isMended && part.GetLabels()[ownerLabel] != ""
		if isOwn && !wanted[part.GetName()] {
			if err := c.remove(configMaps, part, nil); err != nil {
				return err
			}
		}
	}
	return nil
}

// issuer gives each widget a Secret and a ConfigMap.
// The bug: it takes the first as proof of the second.
func issuer(c *cluster) error {
	for _, widget := range c.cached(widgets) {
		name := widget.GetName()
		hasKey := has(c.cached(secrets), name)
		if !hasKey {
			if err := c.create(secrets, child(widget, "Secret", name)); err != nil {
				return err
			}
		}
		if !hasKey || c.isMended && !has(c.cached(configMaps), name) {
			if err := c.create(configMaps, child(widget, "ConfigMap", name)); err != nil {
				return err
			}
		}
	}
	return nil
}

// scaler gives each widget as many pods as its size, and replaces those that end.
// The bug: it counts them in its cache, which may lack those that it has just made.
func scaler(c *cluster) error {
	all := c.cached(pods)
	if c.isMended {
		var err error
		if all, err = c.listed(pods); err != nil {
			return err
		}
	}
	for _, widget := range c.cached(widgets) {
		live := 0
		for _, pod := range all {
			phase, _, _ := unstructured.NestedString(pod.Object, "status", "phase")
			if pod.GetLabels()[ownerLabel] != widget.GetName() || pod.GetDeletionTimestamp() != nil {
				continue
			}
			if phase != "Failed" && phase != "Succeeded" {
				live++
			} else if err := c.remove(pods, pod, nil); err != nil {
				return err
			}
		}
		for range size(widget) - live {
			pod := child(widget, "Pod", "")
			pod.SetGenerateName(widget.GetName() + "-")
			pod.Object["spec"] = map[string]any{"containers": []any{map[string]any{"name": "main", "image": "worker"}}}
			if err := c.create(pods, pod); err != nil {
				return err
			}
		}
	}
	return nil
}

// medic deletes the pods of a node that is not Ready, so that they are replaced.
// The bug: it does so by force, though they may still run.
func medic(c *cluster) error {
	grace := new(int64)
	if c.isMended {
		grace = nil
	}
	all := c.cached(pods)
	for _, node := range c.cached(nodes) {
		conditions, _, _ := unstructured.NestedSlice(node.Object, "status", "conditions")
		isSilent := slices.ContainsFunc(conditions, func(it any) bool {
			condition, _ := it.(map[string]any)
			return condition["type"] == "Ready" && condition["status"] == string(metav1.ConditionUnknown)
		})
		for _, pod := range all {
			place, _, _ := unstructured.NestedString(pod.Object, "spec", "nodeName")
			if isSilent && place == node.GetName() && (grace != nil || pod.GetDeletionTimestamp() == nil) {
				if err := c.remove(pods, pod, grace); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
