# Device totals as HLS prints them. `family` is Yosys's name for it; `timing` names a delay table
# of the built-in scheduler (dse/hls/delays.py).
xcku5p-ffvb676-2-e: {family: xcup, timing: ultrascale_plus_2, lut: 216960, ff: 433920, dsp: 1824, bram_18k: 960, uram: 64}
xczu7ev-ffvc1156-2-e: {family: xcup, timing: ultrascale_plus_2, lut: 230400, ff: 460800, dsp: 1728, bram_18k: 624, uram: 96}
xczu9eg-ffvb1156-2-e: {family: xcup, timing: ultrascale_plus_2, lut: 274080, ff: 548160, dsp: 2520, bram_18k: 1824, uram: 0}
xcu50-fsvh2104-2-e: {family: xcup, timing: ultrascale_plus_2, lut: 871680, ff: 1743360, dsp: 5952, bram_18k: 2688, uram: 640}
xc7z020-clg400-1: {family: xc7, timing: series7_1, lut: 53200, ff: 106400, dsp: 220, bram_18k: 280, uram: 0}
xc7z020-clg484-1: {family: xc7, timing: series7_1, lut: 53200, ff: 106400, dsp: 220, bram_18k: 280, uram: 0}
xc7a200t-fbg676-2: {family: xc7, timing: artix7_2, lut: 134600, ff: 269200, dsp: 740, bram_18k: 730, uram: 0}
