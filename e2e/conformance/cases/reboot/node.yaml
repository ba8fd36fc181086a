about: A rebooted node has a new boot ID and says so.
node: {}
steps:
- observe: {node: Ready}
- reboot
- observe: {node: {event: Rebooted}}
