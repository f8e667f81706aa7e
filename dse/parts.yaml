# Each device's totals, and its parts with their delay tables. dse/hls/technology.py describes each family.
# A part under `borrowing` has no table of its own, and takes a slower or similar part's.
# AMD's totals are as HLS prints them, and Lattice's as nextpnr does.
- {family: xcup, lut: 216960, ff: 433920, dsp: 1824, bram_18k: 960, uram: 64, parts: {xcku5p-ffvb676-2-e: ultrascale_plus_2}}
- {family: xcup, lut: 70560, ff: 141120, dsp: 360, bram_18k: 432, uram: 0, parts: {xczu3eg-sbva484-1-e: ultrascale_plus_1}}
- {family: xcup, lut: 117120, ff: 234240, dsp: 1248, bram_18k: 288, uram: 64, borrowing: {xck26-sfvc784-2LV-c: ultrascale_plus_1}}
- {family: xcup, lut: 230400, ff: 460800, dsp: 1728, bram_18k: 624, uram: 96, parts: {xczu7ev-ffvc1156-2-e: ultrascale_plus_2}}
- {family: xcup, lut: 274080, ff: 548160, dsp: 2520, bram_18k: 1824, uram: 0, parts: {xczu9eg-ffvb1156-2-e: ultrascale_plus_2}}
- {family: xcup, lut: 1182240, ff: 2364480, dsp: 6840, bram_18k: 4320, uram: 960,
   parts: {xcvu9p-flga2104-2-i: ultrascale_plus_2, xcvu9p-flgb2104-1-e: ultrascale_plus_1}}
- {family: xcup, lut: 1296000, ff: 2592000, dsp: 9216, bram_18k: 4032, uram: 960, parts: {xcvu11p-flga2577-1-e: ultrascale_plus_1}}
- {family: xcup, lut: 871680, ff: 1743360, dsp: 5952, bram_18k: 2688, uram: 640, parts: {xcu50-fsvh2104-2-e: ultrascale_plus_2}}
- {family: xc7, lut: 17600, ff: 35200, dsp: 80, bram_18k: 120, uram: 0, parts: {xc7z010-clg400-1: series7_1}}
- {family: xc7, lut: 53200, ff: 106400, dsp: 220, bram_18k: 280, uram: 0,
   parts: {xc7z020-clg400-1: series7_1, xc7z020-clg484-1: series7_1}}
- {family: xc7, lut: 20800, ff: 41600, dsp: 90, bram_18k: 100, uram: 0, parts: {xc7a35t-cpg236-1: series7_1}}
- {family: xc7, lut: 63400, ff: 126800, dsp: 240, bram_18k: 270, uram: 0,
   parts: {xc7a100t-csg324-1: series7_1, xc7a100t-ftg256-2: artix7_2}}
- {family: xc7, lut: 134600, ff: 269200, dsp: 740, bram_18k: 730, uram: 0, parts: {xc7a200t-fbg676-2: artix7_2}}
- {family: xc7, lut: 203800, ff: 407600, dsp: 840, bram_18k: 890, uram: 0, borrowing: {xc7k325t-ffg900-2: artix7_2}}
- {family: xc7, lut: 303600, ff: 607200, dsp: 2800, bram_18k: 2060, uram: 0, borrowing: {xc7vx485t-ffg1761-2: artix7_2}}
- {family: ecp5, lut: 24288, ff: 24288, dsp: 28, bram_18k: 56, uram: 0, parts: {
   LFE5U-25F-6BG256C: ecp5_6, LFE5U-25F-7BG256C: ecp5_7, LFE5U-25F-8BG256C: ecp5_8,
   LFE5U-25F-6MG285C: ecp5_6, LFE5U-25F-7MG285C: ecp5_7, LFE5U-25F-8MG285C: ecp5_8,
   LFE5U-25F-6BG381C: ecp5_6, LFE5U-25F-7BG381C: ecp5_7, LFE5U-25F-8BG381C: ecp5_8}}
- {family: ecp5, lut: 43848, ff: 43848, dsp: 72, bram_18k: 108, uram: 0, parts: {
   LFE5U-45F-6BG256C: ecp5_6, LFE5U-45F-7BG256C: ecp5_7, LFE5U-45F-8BG256C: ecp5_8,
   LFE5U-45F-6MG285C: ecp5_6, LFE5U-45F-7MG285C: ecp5_7, LFE5U-45F-8MG285C: ecp5_8,
   LFE5U-45F-6BG381C: ecp5_6, LFE5U-45F-7BG381C: ecp5_7, LFE5U-45F-8BG381C: ecp5_8,
   LFE5U-45F-6BG554C: ecp5_6, LFE5U-45F-7BG554C: ecp5_7, LFE5U-45F-8BG554C: ecp5_8}}
- {family: ecp5, lut: 83640, ff: 83640, dsp: 156, bram_18k: 208, uram: 0, parts: {
   LFE5U-85F-6MG285C: ecp5_6, LFE5U-85F-7MG285C: ecp5_7, LFE5U-85F-8MG285C: ecp5_8,
   LFE5U-85F-6BG381C: ecp5_6, LFE5U-85F-7BG381C: ecp5_7, LFE5U-85F-8BG381C: ecp5_8,
   LFE5U-85F-6BG554C: ecp5_6, LFE5U-85F-7BG554C: ecp5_7, LFE5U-85F-8BG554C: ecp5_8,
   LFE5U-85F-6BG756C: ecp5_6, LFE5U-85F-7BG756C: ecp5_7, LFE5U-85F-8BG756C: ecp5_8}}
