# A job that runs every night: berth apply examples/cron.yaml
# `berth status nightly` shows the next run, and `berth cancel nightly` ends the schedule.
name: nightly
cron: {schedule: "30 2 * * *", zone: Europe/Berlin, overlap: skip}
command: echo "Backing up at $(date)"
timeLimit: 1h
resources: {cpu: 250m}
