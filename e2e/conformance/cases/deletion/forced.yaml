about: A pod that is deleted by force is still stopped.
steps:
- pod: {name: a}
- wait: {pod/a: Ready}
- deleteWithin: {object: pod/a, seconds: 0}
- observe: {pod/a: {all: [Gone, {event: Killing}]}}
