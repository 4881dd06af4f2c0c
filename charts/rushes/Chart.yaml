apiVersion: v2
name: rushes
description: Open video indexing and search for broadcasters
type: application
version: 0.1.0
appVersion: "0.1.0"
keywords: [video, search, broadcast, archive]
