# The answer waits for a submission that may be on its way.
steps:
  - cancel: a
  - wait: 900ms
  - expect: {rejections: []}
  - wait: 100ms
  - expect: {rejections: [{job: a, code: unknown-job}]}
