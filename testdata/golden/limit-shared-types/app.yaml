# Each of the 320 entries of the default repeats the 320 fields of Wide.
fields:
  id: string
  wide:
    type: object
    tags: ["go:type=Wide"]
    fields: {
      f0: string, f1: string, f2: string, f3: string, f4: string, f5: string, f6: string, f7: string, f8: string, f9: string, f10: string, f11: string,
      f12: string, f13: string, f14: string, f15: string, f16: string, f17: string, f18: string, f19: string, f20: string, f21: string, f22: string, f23: string,
      f24: string, f25: string, f26: string, f27: string, f28: string, f29: string, f30: string, f31: string, f32: string, f33: string, f34: string, f35: string,
      f36: string, f37: string, f38: string, f39: string, f40: string, f41: string, f42: string, f43: string, f44: string, f45: string, f46: string, f47: string,
      f48: string, f49: string, f50: string, f51: string, f52: string, f53: string, f54: string, f55: string, f56: string, f57: string, f58: string, f59: string,
      f60: string, f61: string, f62: string, f63: string, f64: string, f65: string, f66: string, f67: string, f68: string, f69: string, f70: string, f71: string,
      f72: string, f73: string, f74: string, f75: string, f76: string, f77: string, f78: string, f79: string, f80: string, f81: string, f82: string, f83: string,
      f84: string, f85: string, f86: string, f87: string, f88: string, f89: string, f90: string, f91: string, f92: string, f93: string, f94: string, f95: string,
      f96: string, f97: string, f98: string, f99: string, f100: string, f101: string, f102: string, f103: string, f104: string, f105: string, f106: string, f107: string,
      f108: string, f109: string, f110: string, f111: string, f112: string, f113: string, f114: string, f115: string, f116: string, f117: string, f118: string, f119: string,
      f120: string, f121: string, f122: string, f123: string, f124: string, f125: string, f126: string, f127: string, f128: string, f129: string, f130: string, f131: string,
      f132: string, f133: string, f134: string, f135: string, f136: string, f137: string, f138: string, f139: string, f140: string, f141: string, f142: string, f143: string,
      f144: string, f145: string, f146: string, f147: string, f148: string, f149: string, f150: string, f151: string, f152: string, f153: string, f154: string, f155: string,
      f156: string, f157: string, f158: string, f159: string, f160: string, f161: string, f162: string, f163: string, f164: string, f165: string, f166: string, f167: string,
      f168: string, f169: string, f170: string, f171: string, f172: string, f173: string, f174: string, f175: string, f176: string, f177: string, f178: string, f179: string,
      f180: string, f181: string, f182: string, f183: string, f184: string, f185: string, f186: string, f187: string, f188: string, f189: string, f190: string, f191: string,
      f192: string, f193: string, f194: string, f195: string, f196: string, f197: string, f198: string, f199: string, f200: string, f201: string, f202: string, f203: string,
      f204: string, f205: string, f206: string, f207: string, f208: string, f209: string, f210: string, f211: string, f212: string, f213: string, f214: string, f215: string,
      f216: string, f217: string, f218: string, f219: string, f220: string, f221: string, f222: string, f223: string, f224: string, f225: string, f226: string, f227: string,
      f228: string, f229: string, f230: string, f231: string, f232: string, f233: string, f234: string, f235: string, f236: string, f237: string, f238: string, f239: string,
      f240: string, f241: string, f242: string, f243: string, f244: string, f245: string, f246: string, f247: string, f248: string, f249: string, f250: string, f251: string,
      f252: string, f253: string, f254: string, f255: string, f256: string, f257: string, f258: string, f259: string, f260: string, f261: string, f262: string, f263: string,
      f264: string, f265: string, f266: string, f267: string, f268: string, f269: string, f270: string, f271: string, f272: string, f273: string, f274: string, f275: string,
      f276: string, f277: string, f278: string, f279: string, f280: string, f281: string, f282: string, f283: string, f284: string, f285: string, f286: string, f287: string,
      f288: string, f289: string, f290: string, f291: string, f292: string, f293: string, f294: string, f295: string, f296: string, f297: string, f298: string, f299: string,
      f300: string, f301: string, f302: string, f303: string, f304: string, f305: string, f306: string, f307: string, f308: string, f309: string, f310: string, f311: string,
      f312: string, f313: string, f314: string, f315: string, f316: string, f317: string, f318: string, f319: string,
    }
  many:
    type: object
    tags: ["go:map=Wide"]
    default: {
      e0: {}, e1: {}, e2: {}, e3: {}, e4: {}, e5: {}, e6: {}, e7: {}, e8: {}, e9: {}, e10: {}, e11: {},
      e12: {}, e13: {}, e14: {}, e15: {}, e16: {}, e17: {}, e18: {}, e19: {}, e20: {}, e21: {}, e22: {}, e23: {},
      e24: {}, e25: {}, e26: {}, e27: {}, e28: {}, e29: {}, e30: {}, e31: {}, e32: {}, e33: {}, e34: {}, e35: {},
      e36: {}, e37: {}, e38: {}, e39: {}, e40: {}, e41: {}, e42: {}, e43: {}, e44: {}, e45: {}, e46: {}, e47: {},
      e48: {}, e49: {}, e50: {}, e51: {}, e52: {}, e53: {}, e54: {}, e55: {}, e56: {}, e57: {}, e58: {}, e59: {},
      e60: {}, e61: {}, e62: {}, e63: {}, e64: {}, e65: {}, e66: {}, e67: {}, e68: {}, e69: {}, e70: {}, e71: {},
      e72: {}, e73: {}, e74: {}, e75: {}, e76: {}, e77: {}, e78: {}, e79: {}, e80: {}, e81: {}, e82: {}, e83: {},
      e84: {}, e85: {}, e86: {}, e87: {}, e88: {}, e89: {}, e90: {}, e91: {}, e92: {}, e93: {}, e94: {}, e95: {},
      e96: {}, e97: {}, e98: {}, e99: {}, e100: {}, e101: {}, e102: {}, e103: {}, e104: {}, e105: {}, e106: {}, e107: {},
      e108: {}, e109: {}, e110: {}, e111: {}, e112: {}, e113: {}, e114: {}, e115: {}, e116: {}, e117: {}, e118: {}, e119: {},
      e120: {}, e121: {}, e122: {}, e123: {}, e124: {}, e125: {}, e126: {}, e127: {}, e128: {}, e129: {}, e130: {}, e131: {},
      e132: {}, e133: {}, e134: {}, e135: {}, e136: {}, e137: {}, e138: {}, e139: {}, e140: {}, e141: {}, e142: {}, e143: {},
      e144: {}, e145: {}, e146: {}, e147: {}, e148: {}, e149: {}, e150: {}, e151: {}, e152: {}, e153: {}, e154: {}, e155: {},
      e156: {}, e157: {}, e158: {}, e159: {}, e160: {}, e161: {}, e162: {}, e163: {}, e164: {}, e165: {}, e166: {}, e167: {},
      e168: {}, e169: {}, e170: {}, e171: {}, e172: {}, e173: {}, e174: {}, e175: {}, e176: {}, e177: {}, e178: {}, e179: {},
      e180: {}, e181: {}, e182: {}, e183: {}, e184: {}, e185: {}, e186: {}, e187: {}, e188: {}, e189: {}, e190: {}, e191: {},
      e192: {}, e193: {}, e194: {}, e195: {}, e196: {}, e197: {}, e198: {}, e199: {}, e200: {}, e201: {}, e202: {}, e203: {},
      e204: {}, e205: {}, e206: {}, e207: {}, e208: {}, e209: {}, e210: {}, e211: {}, e212: {}, e213: {}, e214: {}, e215: {},
      e216: {}, e217: {}, e218: {}, e219: {}, e220: {}, e221: {}, e222: {}, e223: {}, e224: {}, e225: {}, e226: {}, e227: {},
      e228: {}, e229: {}, e230: {}, e231: {}, e232: {}, e233: {}, e234: {}, e235: {}, e236: {}, e237: {}, e238: {}, e239: {},
      e240: {}, e241: {}, e242: {}, e243: {}, e244: {}, e245: {}, e246: {}, e247: {}, e248: {}, e249: {}, e250: {}, e251: {},
      e252: {}, e253: {}, e254: {}, e255: {}, e256: {}, e257: {}, e258: {}, e259: {}, e260: {}, e261: {}, e262: {}, e263: {},
      e264: {}, e265: {}, e266: {}, e267: {}, e268: {}, e269: {}, e270: {}, e271: {}, e272: {}, e273: {}, e274: {}, e275: {},
      e276: {}, e277: {}, e278: {}, e279: {}, e280: {}, e281: {}, e282: {}, e283: {}, e284: {}, e285: {}, e286: {}, e287: {},
      e288: {}, e289: {}, e290: {}, e291: {}, e292: {}, e293: {}, e294: {}, e295: {}, e296: {}, e297: {}, e298: {}, e299: {},
      e300: {}, e301: {}, e302: {}, e303: {}, e304: {}, e305: {}, e306: {}, e307: {}, e308: {}, e309: {}, e310: {}, e311: {},
      e312: {}, e313: {}, e314: {}, e315: {}, e316: {}, e317: {}, e318: {}, e319: {},
    }
