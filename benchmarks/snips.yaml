# Data: Snips (Coucke et al. 2018), CC0.
kind: snips
description: Spoken requests of seven kinds, each answered by one tool call.
source:
  host: github
  repository: sonos/nlu-benchmark
  revision: b86ac7f1577868c42158d0dec77db50956046696
  paths:
    - LICENSE
    - 2017-06-custom-intent-engines/AddToPlaylist/train_AddToPlaylist.json
    - 2017-06-custom-intent-engines/AddToPlaylist/validate_AddToPlaylist.json
    - 2017-06-custom-intent-engines/BookRestaurant/train_BookRestaurant.json
    - 2017-06-custom-intent-engines/BookRestaurant/validate_BookRestaurant.json
    - 2017-06-custom-intent-engines/GetWeather/train_GetWeather.json
    - 2017-06-custom-intent-engines/GetWeather/validate_GetWeather.json
    - 2017-06-custom-intent-engines/PlayMusic/train_PlayMusic.json
    - 2017-06-custom-intent-engines/PlayMusic/validate_PlayMusic.json
    - 2017-06-custom-intent-engines/RateBook/train_RateBook.json
    - 2017-06-custom-intent-engines/RateBook/validate_RateBook.json
    - 2017-06-custom-intent-engines/SearchCreativeWork/train_SearchCreativeWork.json
    - 2017-06-custom-intent-engines/SearchCreativeWork/validate_SearchCreativeWork.json
    - 2017-06-custom-intent-engines/SearchScreeningEvent/train_SearchScreeningEvent.json
    - 2017-06-custom-intent-engines/SearchScreeningEvent/validate_SearchScreeningEvent.json
  sha256: b2dc78204d5ac260e205853a9cb114074d2a8b0cf8c6899fe24ba4f063907af2
