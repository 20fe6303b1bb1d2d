"""AppTest runs a script, and finds pages/ beside it. app.py only declares the app, so tests start here."""

import app

app.main()
